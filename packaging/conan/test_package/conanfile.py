"""Builds and runs a program against the package that `conan create` has just made."""

from pathlib import Path

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class RestrideTest(ConanFile):  # type: ignore[misc]  # Conan has no type annotations.
    settings = ("os", "arch", "compiler", "build_type")
    generators = ("CMakeDeps", "CMakeToolchain")

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self) -> None:
        if can_run(self):
            self.run(
                f'"{Path(self.build_folder, self.cpp.build.bindir, "planes-to-pixels")}"',
                env="conanrun",
            )
