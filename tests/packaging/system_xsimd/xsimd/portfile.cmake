# The real port downloads xsimd. This one leaves CMake to find the system's, so the test needs no network.
set(VCPKG_POLICY_EMPTY_PACKAGE enabled)
