"""The system's xsimd, under the name that ConanCenter gives it, so the test needs no network."""

from pathlib import Path

from conan import ConanFile
from conan.tools.files import copy


class SystemXsimd(ConanFile):
    name = "xsimd"
    version = "8.1.0"
    package_type = "header-library"

    def package(self):
        copy(self, "*", "/usr/include/xsimd", Path(self.package_folder, "include", "xsimd"))

    def package_info(self):
        self.cpp_info.set_property("cmake_target_name", "xsimd")
        self.cpp_info.bindirs = self.cpp_info.libdirs = []
