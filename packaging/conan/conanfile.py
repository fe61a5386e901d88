"""The Conan 2 recipe of the compiled CPU library: `conan create packaging/conan`."""

import re
from pathlib import Path
from typing import Any

from conan import ConanFile
from conan.tools.build import check_min_cppstd, stdcpp_library
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, rmdir


class Restride(ConanFile):  # type: ignore[misc]  # Conan has no type annotations.
    name = "restride"
    description = "Converts tensors between memory layouts at the speed of a copy"
    license = "MIT"
    topics = ("tensor", "layout", "transpose", "simd", "inference")
    package_type = "library"
    # Conan replaces these two with objects that hold the chosen values.
    settings: Any = ("os", "arch", "compiler", "build_type")
    options: Any = {"shared": [True, False], "simd": [True, False]}
    default_options = {"shared": False, "simd": True}

    @property
    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        header = (self.checkout / "include/restride/version.h").read_text(encoding="utf-8")
        self.version = ".".join(re.findall(r"^#define \w+ (\d+)$", header, re.MULTILINE))

    def export_sources(self) -> None:
        for pattern in ("CMakeLists.txt", "LICENSE", "NOTICE", "README.md", "CHANGELOG.md"):
            copy(self, pattern, self.checkout, self.export_sources_folder)
        for folder in ("cmake", "docs", "include", "src"):
            copy(self, "*", self.checkout / folder, Path(self.export_sources_folder, folder))

    def requirements(self) -> None:
        # Only the library's own sources include it, and the WebAssembly tier does without.
        if self.options.get_safe("simd") and self.settings.os != "Emscripten":
            self.requires("xsimd/[>=8.1 <15]", visible=False)

    def validate(self) -> None:
        check_min_cppstd(self, 17)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        for part in ("CUDA", "TESTS", "TOOLS"):
            toolchain.cache_variables[f"RESTRIDE_BUILD_{part}"] = False
        toolchain.cache_variables["RESTRIDE_USE_XSIMD"] = bool(self.options.get_safe("simd"))
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        for name in ("LICENSE", "NOTICE"):
            copy(self, name, self.source_folder, Path(self.package_folder, "licenses"))
        # Conan writes its own files for CMake and pkg-config.
        for folder in ("lib/cmake", "lib/pkgconfig", "share"):
            rmdir(self, Path(self.package_folder, folder))

    def package_info(self) -> None:
        self.cpp_info.libs = ["restride"]
        self.cpp_info.defines = ["RESTRIDE_COMPILED"]
        # A C compiler does not link the C++ runtime unless it is told to.
        runtime = stdcpp_library(self)
        if runtime and not self.options.get_safe("shared"):
            self.cpp_info.system_libs = [runtime, "m"]
