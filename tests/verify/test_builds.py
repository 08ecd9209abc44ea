"""Databases that real build tools write prove a true rename and refuse false ones.

Each case needs its tools on PATH. CLANG_CUDA is a clang++ command that can compile for the installed toolkit.
"""

import os
import shutil
import socket
import subprocess
import time
from functools import partial

import pytest

from tests.verify.support import needs

BASE = ("--base", "HEAD")
CLANG_CUDA = os.environ.get("CLANG_CUDA", "")
SOURCES = {
    ".gitignore": "build\n",
    "pch/all.h": '#include "gain.h"\n',
    "include/gain.h": "#pragma once\nconstexpr int kGain = 3;\n",
    "include/lib.h": "int «Scale→Grow»(int);\n",
    "lib.cc": '#include "lib.h"\nint «Scale→Grow»(int) { return kGain; }\nint Spare(int) { return 0; }\n',
    "app.cc": '#include "lib.h"\nint main(int count, char**) { return «Scale→Grow»(count); }\n',
    "other.cc": "int Spare(int);\nint Other() { return Spare(1); }\n",
    "device.cu": """
        #ifdef __CUDA_ARCH__
        #include "gain.h"
        #else
        constexpr int kGain = 0;
        #endif
        __global__ void «Fill→Set»(float* data) { data[threadIdx.x] = kGain; }
        void Launch(float* data) { «Fill→Set»<<<1, 32>>>(data); }
    """,
}
CMAKE = """
cmake_minimum_required(VERSION 3.25...4.0)
project(demo CXX)
set(CMAKE_CXX_STANDARD 20)
add_library(lib lib.cc other.cc)
target_include_directories(lib PUBLIC include)
target_precompile_headers(lib PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_SOURCE_DIR}/pch/all.h>)
add_executable(app app.cc)
target_link_libraries(app lib)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  target_sources(lib PRIVATE device.cu)
endif()
"""
MESON = """
project('demo', 'cpp', default_options: ['cpp_std=c++20'])
include = include_directories('include')
lib = static_library('lib', 'lib.cc', 'other.cc', include_directories: include, cpp_pch: 'pch/all.h')
executable('app', 'app.cc', include_directories: include, link_with: lib)
"""
MESON_CUDA = "add_languages('cuda')\nstatic_library('device', 'device.cu', include_directories: include)\n"
MAKEFILE = """
all: build/lib.o build/other.o build/app.o $(if $(CUDACXX),build/device.o)
build/%.o: %.cc ; $(CXX) -O2 -Iinclude -include pch/all.h -c $< -o $@
build/%.o: %.cu ; $(CUDACXX) -O2 -Iinclude -c $< -o $@
"""


def run(*command, **settings):
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cmake(generator):
    def build(compiler, cuda):
        device = (
            [f"-DCMAKE_CUDA_COMPILER={shutil.which(cuda)}", "-DCMAKE_CUDA_ARCHITECTURES=90"] if cuda else []
        )
        settings = ("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Release", *device)
        run("cmake", "-G", generator, "-B", "build", *settings, CXX=compiler)
        run("cmake", "--build", "build")

    return build


def ninja_compdb(compiler, cuda):
    cmake("Ninja")(compiler, cuda)
    with open("build/compile_commands.json", "w") as database:
        database.write(run("ninja", "-C", "build", "-t", "compdb"))


def meson(compiler, cuda):
    run("meson", "setup", "build", CXX=compiler)
    run("ninja", "-C", "build")


def bear(compiler, cuda):
    os.mkdir("build")
    run("bear", "--output", "build/compile_commands.json", "--", "make", CXX=compiler, CUDACXX=cuda)


def plain(workspace, compiler, cuda):
    starts = dict.fromkeys(("lib.cc", "other.cc", "app.cc"), f"{compiler} -include pch/all.h")
    starts |= {"device.cu": cuda} if cuda else {}
    workspace.write_database([(unit, f"{start} -O2 -Iinclude -c {unit}") for unit, start in starts.items()])


def judge(workspace, build, compiler, cuda):
    """The build is of the old side, so its precompiled headers are stale."""
    scripts = {
        "CMakeLists.txt": CMAKE,
        "meson.build": MESON + (MESON_CUDA if cuda else ""),
        "Makefile": MAKEFILE,
    }
    workspace.commit_marked(SOURCES | scripts)
    run("git", "stash")
    build(compiler, cuda)
    run("git", "stash", "pop")
    arguments = (*BASE, "--compile-commands", "build")
    true = workspace.verify(*arguments)
    reached = ["app.cc", "lib.cc", *(["device.cu"] if cuda else [])]
    assert (true.status, true.verdicts) == (0, dict.fromkeys(reached, "identical")), true.report
    workspace.edit("lib.cc", "Spare", "Extra")
    assert "other.cc still has the old name" in workspace.verify(*arguments).details
    workspace.edit("lib.cc", "Extra", "Spare")
    workspace.edit("include/gain.h", "3", "4")
    false = workspace.verify(*arguments)
    assert false.status == 3
    for unit in reached[1:]:
        assert "code" in {entry["part"] for entry in false[unit]["differences"]}, false.report


@pytest.mark.parametrize(
    ("compiler", "cuda"),
    [
        pytest.param("g++", "", marks=needs("g++")),
        pytest.param("clang++", "", marks=needs("clang++")),
        pytest.param("g++", "nvcc", marks=needs("nvcc")),
    ],
)
@pytest.mark.parametrize(
    "build",
    [
        pytest.param(cmake("Unix Makefiles"), marks=needs("cmake", "make"), id="cmake-make"),
        pytest.param(cmake("Ninja"), marks=needs("cmake", "ninja"), id="cmake-ninja"),
        pytest.param(ninja_compdb, marks=needs("cmake", "ninja"), id="ninja-compdb"),
        pytest.param(meson, marks=needs("meson", "ninja"), id="meson"),
        pytest.param(bear, marks=needs("bear", "make"), id="bear"),
    ],
)
def test_a_build_tools_database(workspace, build, compiler, cuda):
    judge(workspace, build, compiler, cuda)


@pytest.mark.skipif(not CLANG_CUDA, reason="needs CLANG_CUDA")
def test_cuda_that_clang_compiles(workspace):
    options = (
        "--cuda-gpu-arch=sm_80 --cuda-gpu-arch=sm_90 --cuda-include-ptx=all -Xcuda-fatbinary --compress-all"
    )
    judge(workspace, partial(plain, workspace), "g++", f"{CLANG_CUDA} {options}")


@pytest.fixture
def distccd(tmp_path, monkeypatch):
    """A server on loopback, which is the only place to compile. Gives its log."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path / "distccd.log"
    address = ("--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", str(port))
    command = [
        "distccd",
        "--daemon",
        "--no-detach",
        "--log-stderr",
        "--log-level",
        "info",
        "--jobs",
        "2",
        *address,
    ]
    with log.open("w") as stream, subprocess.Popen(command, stderr=stream, start_new_session=True) as server:
        while server.poll() is None and "listening on" not in log.read_text():
            time.sleep(0.05)
        for name, value in ("HOSTS", f"127.0.0.1:{port}/2"), ("FALLBACK", "0"), ("DIR", str(tmp_path)):
            monkeypatch.setenv(f"DISTCC_{name}", value)
        yield log
        server.terminate()


@needs("distcc", "distccd")
def test_distcc_compiles_both_sides_on_its_server(workspace, distccd):
    judge(workspace, partial(plain, workspace), "distcc g++", "")
    assert distccd.read_text().count("COMPILE_OK") >= 4, distccd.read_text()
