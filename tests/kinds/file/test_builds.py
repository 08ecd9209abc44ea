import pytest

from tests.kinds.file.support import assert_moves

UNIT = {"src/a.c": "lib/z.c"}
MOVED = {"«src/a→lib/z».c": "", "src/b.c": ""}
HELD = {"src/a.c": "", "src/b.c": ""}


@pytest.mark.parametrize(
    "files",
    [
        {"CMakeLists.txt": 'add_library(a «src/a→lib/z».c "«src/a→lib/z».c") # src/a.c\r\n#[[ src/a.c ]]'},
        {"CMakeLists.txt": '\ufeffset(S "src/b.c;«src/a→lib/z».c" $<$<BOOL:${X}>:«src/a→lib/z».c>)'},
        {"src/CMakeLists.txt": "add_library(a «a→../lib/z».c ${CMAKE_CURRENT_SOURCE_DIR}/«a→../lib/z».c)"},
        {"CMakeLists.txt": "project(p)", "t/CMakeLists.txt": "f(${PROJECT_SOURCE_DIR}/«src/a→lib/z».c)"},
        {"CMakeLists.txt": "project(p)", "t/CMakeLists.txt": "f(${p_SOURCE_DIR}/«src/a→lib/z».c)"},
        {"CMakeLists.txt": "set(D ${CMAKE_SOURCE_DIR}/src)", "t/CMakeLists.txt": "f(${D}/«a→../lib/z».c)"},
        {"CMakeLists.txt": "include(cmake/s.cmake)", "cmake/s.cmake": "set(S «src/a→lib/z».c)"},
        {"CMakeLists.txt": "foreach(f «a→../lib/z».c b.c)\nlist(APPEND S src/${f})\nendforeach()"},
        {"CMakeLists.txt": "f(${UNSEEN}/«src/a→lib/z».c ${CMAKE_BINARY_DIR}/src/a.c)"},
        {"t/CMakeLists.txt": "add_library(a a.c)", "t/a.c": ""},
        {"CMakeLists.txt": "file(GLOB S CONFIGURE_DEPENDS src/*.c«→ lib/z.c»)"},
        {"src/CMakeLists.txt": 'file(GLOB S "${D}/*.[ch]"«→ "${D}/../lib/z.c"»)\nset(D .)'},
        {"CMakeLists.txt": 'set(P "*.h" "src/*.c"«→ "lib/z.c"»)\nfile(GLOB S RELATIVE ${D} ${P})'},
        {"CMakeLists.txt": "file(GLOB S src/*.c lib/*.c)\nfile(GLOB_RECURSE T *.c)"},
        {"CMakeLists.txt": 'aux_source_directory(src S)«→\nlist(APPEND S "lib/z.c")»\n'},
        {"Makefile": "S = «src/a→lib/z».c \\\n  src/b.c # src/a.c\n"},
        {"Makefile": "S = $(shell find src«→ lib/z.c» -name '*.c')\nx:\n\tcc src/*.c«→ lib/z.c»\n"},
        {"CMakeLists.txt": "add_compile_options(-include${CMAKE_SOURCE_DIR}/«src/a→lib/z».c)"},
        {"Makefile": "x: «src/a→lib/z».o\n\tcc «src/a→lib/z».c\n"},
        {"Makefile": "D := src\nS = $(D)/«a→../lib/z».c $(addprefix src/,«a→../lib/z».c b.c)\n"},
        {"Makefile": "O = obj/«src/a→lib/z».o\nobj/%.o: %.c\n\tmkdir -p $(@D)\nVPATH = $(srcdir)\n"},
        {"Makefile": "D=\nO = a.o\na.o: $(D)«src/a→lib/z».c\n\tcc -c $< -o $@\n"},
        {"Makefile.am": "x_SOURCES = «src/a→lib/z».c\n", "Makefile.in": "O = src/a.o a.lo\n"},
        {"src/Makefile.inc": "S = «a→../lib/z».c\n", "sources.txt": "# All.\r\n«src/a→lib/z».c\r\nsrc/b.c"},
        {"NEWS.txt": "Added src/a.c\n", "Makefile": "N = sr\nS = $(N)c/«a→../lib/z».c\n\techo ***"},
        {"Makefile": "D = t\nS = $(foreach d,$(D),$(wildcard $(d)/*.c))\n", "t/t.c": ""},
        {"CMakeLists.txt": '#[a] comment\nf(-DX="a b" «src/a→lib/z».c)'},
        {"CMakeLists.txt": "f(${UNSEEN}/a.c)  # kpsmigrate: skip\n"},
        {"src/Makefile": "S = «a→../lib/z».c\n.c.o:\n\tcc -c $*.c -o $*.o\nx: b.o\n\tlink $**\n"},
        {"Makefile": "D = src\nO = «a→../lib/z».o b.o\nx: $(patsubst %, $(D)/%, $(O))\n"},
        {"Makefile": "O = «a→../lib/z».o b.o\nx: $(addprefix src/,$(O))\n"},
        {"Makefile": "O = «a→../lib/z».o b.o\nx: $(O:%=src/%)\n"},
        {"CMakeLists.txt": "f(«src/a→lib/z».c)", "Makefile": "GOALS = a all\n"},
        {"Makefile.vc": "O = «src\\a→lib\\z».obj \\\n  src\\b.obj\n"},
        {"Makefile": "S = $(wildcard src/*.c«→ lib/z.c»)\n"},
        {"Makefile.am": "if X\nx_SOURCES += «src/a→lib/z».c\nendif\ny = $(top_srcdir)/«src/a→lib/z».c\n"},
        {"BUILD": 'cc_library(name = "a", srcs = ["«src/a→lib/z».c", ":«src/a→lib/z».c"])'},
        {"BUILD": 'cc_library(name = "a", srcs = glob(["src/*.c"«→, "lib/z.c"»]))'},
        {"BUILD": "", "t/BUILD": 'cc_test(srcs = ["//:«src/a→lib/z».c"])'},
        {"meson.build": "if true\n  library('a', '«src/a→lib/z».c', x : 1)\nendif"},
        {"meson.build": "s = files('src' / '«a→../lib/z».c')"},
        {"meson.build": "d = 'src'\r\ns = [d / '«a→../lib/z».c']"},
        {"t/meson.build": "s = join_paths(meson.source_root(), 'src', '«a→../lib/z».c')", "meson.build": ""},
        {"src/meson.build": "s = files('«a→../lib/z».c')  # 'a.c'\n"},
        {"setup.py": '# é\nExtension("é", ["«src/a→lib/z».c", os.path.join("«src", "a→lib", "z».c")])'},
        {
            "setup.py": "H = Path(__file__).parent\n"
            'S = [H / "«src" / "a→lib" / "z».c", f"{H}/«src/a→lib/z».c"]'
        },
        {"setup.py": 'S = «→[*»glob.glob("src/*.c")«→, *glob.glob("lib/z.c")]» + more'},
        {
            "setup.py": 'd = join(dirname(abspath(__file__)), "src")\n'
            'S = «→[*»glob(join(d, "*.c"))«→, *glob(join(d, "../lib/z.c"))]»'
        },
        {"a.vcxproj": '<ClCompile Include="«src\\a→lib\\z».c" />', "ci/run.sh": "cc $TOP/«src/a→lib/z».c"},
        {"src/BUILD.gn": 'sources = ["«a→../lib/z».c", "//«src/a→lib/z».c"]'},
    ],
)
def test_entries_follow(files):
    assert_moves(UNIT, MOVED | files)


@pytest.mark.parametrize(
    "files",
    [
        {"CMakeLists.txt": "function(t n)\nf(src/${n}.c) ⚠build-entry\nendfunction()\nt(a)"},
        {"CMakeLists.txt": "add_tests(a) ⚠build-entry"},
        {"CMakeLists.txt": "f(${UNSEEN}/a.c) ⚠build-entry"},
        {"CMakeLists.txt": "file(GLOB S ${UNSEEN}/*.c) ⚠build-entry"},
        {"setup.py": 'S = [glob(p) for p in ["src/*.c"]] ⚠build-entry'},
        {"CMakeLists.txt": "f(src/a.c ⚠build-entry"},
        {"Makefile": "S = src/a.c\nobj/%.o: src/%.c ⚠build-entry\n"},
        {"Makefile": "S = src/a.c\n$(B)/%.o: %.c ⚠build-entry\n\tcc $<\n"},
        {"Makefile": "VPATH = src ⚠build-entry\nO = a.o ⚠build-entry\n"},
        {"Makefile": "O = a.o ⚠build-entry\nx: $(addprefix obj/,$(O))\n"},
        {"CMakeLists.txt": "f(src/a.c)", "Makefile": "N = a b ⚠build-entry\nx: $(N:%=src/%.o)\n"},
        {"CMakeLists.txt": "file(COPY src/a.c DESTINATION made) ⚠build-entry"},
        {"src/BUILD": 'cc_library(srcs = ["a.c"]) ⚠build-entry'},
        {"BUILD": 'cc_library(srcs = glob(["src/*.c"])) ⚠build-entry', "lib/BUILD": ""},
    ],
)
def test_an_entry_that_cannot_follow_holds_the_move_back(files):
    assert_moves(UNIT, HELD | files)


def test_a_new_path_is_quoted_or_refused():
    moved = {"src/«a→a b».c": "", "CMakeLists.txt": 'f(src/«a→a\\ b».c "src/«a→a b».c")'}
    assert_moves({"src/a.c": "src/a b.c"}, moved)
    assert_moves({"src/a.c": "src/a b.c"}, HELD | {"Makefile": "S = src/a.c ⚠build-entry"})
    assert_moves({"src/a.c": "src/${X}.c"}, HELD | {"CMakeLists.txt": "f(src/a.c) ⚠build-entry"})


def test_no_path_leads_through_a_folder_that_is_gone():
    assert_moves(UNIT, {"src/a.c": "", "Makefile": "D = src\nS = $(D)/a.c ⚠build-entry"})


def test_objects_follow_a_source_that_is_renamed_in_place():
    makefile = "O = $(B)/«a→z».o\n$(B)/%.o: src/%.c\n\tcc $<\n"
    assert_moves({"src/a.c": "src/z.c"}, {"src/«a→z».c": "", "Makefile": makefile})


def test_a_folder_takes_its_entries_and_its_own_lists_along():
    top = """
        add_subdirectory(«util→base/tools»)
        set(UTIL_DIR «util→base/tools»)
        add_executable(app main.c ${UTIL_DIR}/x.c)
        target_link_libraries(app util)
        target_include_directories(app PRIVATE «util→base/tools»/include)
        foreach(name x)
          add_executable(${name} «util→base/tools»/${name}.c ${CMAKE_SOURCE_DIR}/«util→base/tools»/${name}.c)
        endforeach()
        file(GLOB S «util→base/tools»/*.c)
        install(DIRECTORY «util→base/tools»/include/ DESTINATION util/include)
    """
    assert_moves(
        {"util/": "base/tools/"},
        {
            "CMakeLists.txt": top,
            "Makefile": "CFLAGS = -I«util→base/tools»/include\nall:\n\t$(MAKE) -C «util→base/tools» util\n",
            "BUILD": 'cc_binary(deps = ["//«util→base/tools:util»", "//«util→base/tools»:x"])',
            "main.c": "#include <x.h>\n",
            "shared.c": "",
            "«util→base/tools»/CMakeLists.txt": "add_library(util x.c «→../»../shared.c)",
            "«util→base/tools»/x.c": '#include "x.h"\n',
            "«util→base/tools»/include/x.h": "",
        },
    )


def test_a_folder_that_is_poured_into_another_does_not_widen_a_glob():
    files = {"«a→b»/x.c": "", "b/y.c": "", "CMakeLists.txt": "file(GLOB S a/*.c«→ b/x.c»)"}
    assert_moves({"a/": "b/"}, files)


def test_a_folder_that_leaves_its_parent_keeps_its_build_folder():
    files = {"a/CMakeLists.txt": 'add_subdirectory("«b"→../c" b» SYSTEM)', "«a/b→c»/CMakeLists.txt": ""}
    assert_moves({"a/b/": "c/"}, files | {"CMakeLists.txt": "file(WRITE ${OTHER}/CMakeLists.txt)"})


def test_a_folders_list_does_not_move_without_it():
    files = {"CMakeLists.txt": "add_subdirectory(a) ⚠build-entry", "a/CMakeLists.txt": "", "a/x.c": ""}
    assert_moves({"a/CMakeLists.txt": "b/CMakeLists.txt"}, files)


def test_joining_a_glob_is_noted_and_a_second_main_is_refused():
    plan = assert_moves(UNIT, MOVED | {"CMakeLists.txt": "file(GLOB S lib/*.c)"})
    assert "would join this glob" in plan.notes[0]
    assert_moves(UNIT, {"src/a.c": "int main() {}", "CMakeLists.txt": "file(GLOB S lib/*.c) ⚠build-entry"})


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "x:\n\tcc src/*.c ⚠build-entry\n"},
        {"Makefile": "D = src\nx: $(D)/../m.c ⚠build-entry\n"},
        {"meson.build": "inc = include_directories('src') ⚠build-entry\n"},
        {"CMakeLists.txt": "install(DIRECTORY src DESTINATION include) ⚠build-entry"},
        {"CMakeLists.txt": 'file(GLOB S */*.c)\nlist(FILTER S EXCLUDE REGEX "/a\\\\.c") ⚠build-entry'},
    ],
)
def test_what_needs_the_old_folder_holds_its_last_file_back(files):
    assert_moves(UNIT, {"src/a.c": "", "m.c": ""} | files)


def test_a_path_through_a_folder_that_is_emptied_is_straightened():
    files = {"«src/a→lib/z».c": "", "b.h": "", "m.c": '#include "«src/../→»b.h"\n'}
    assert_moves(UNIT, files | {"Makefile": "x: «src/../→»m.c\nFLAGS = -Isrc\n"})


def test_what_is_built_in_a_folder_moves_with_it():
    files = {
        "Makefile": "x: «a→b»/libx.a\n\tcc `find «a→b» -name '*.c'`\n",
        "CMakeLists.txt": "add_subdirectory(«a→b»)\ninclude_directories(${CMAKE_BINARY_DIR}/«a→b»/made)",
    }
    assert_moves({"a/": "b/"}, files | {"«a→b»/CMakeLists.txt": "", "«a→b»/x.c": ""})


@pytest.mark.parametrize(
    "line", ["add_compile_options(-include a.h)", "target_precompile_headers(x PRIVATE <a.h>)"]
)
def test_a_header_that_the_build_has_the_compiler_search_for(line):
    assert_moves({"src/a.h": "src/z.h"}, {"src/a.h": "", "CMakeLists.txt": f"{line} ⚠build-entry"})


def test_a_header_that_the_build_writes_beside_a_source():
    files = {"CMakeLists.txt": "configure_file(c.in ${CMAKE_SOURCE_DIR}/src/c.h)"}
    assert_moves(UNIT, files | {"src/a.c": '#include "c.h" ⚠include-unresolved', "src/b.c": ""})
    files = {"CMakeLists.txt": "configure_file(c.in ${CMAKE_BINARY_DIR}/src/c.h)"}
    assert_moves(UNIT, files | {"«src/a→lib/z».c": '#include "c.h"', "src/b.c": ""})


def test_objects_that_lie_beside_their_sources_need_no_folder():
    makefile = "D = src\nO = src/«a→in/z».o\n$(D)/%.o: $(D)/%.c\n\tcc $<\n"
    assert_moves({"src/a.c": "src/in/z.c"}, {"src/«a→in/z».c": "", "Makefile": makefile})


@pytest.mark.parametrize("first_build", [{}, {"CMakeLists.txt": "add_library(x src/a.c src/b.c)"}])
@pytest.mark.parametrize(
    "script",
    [
        {"configure.py": "for name in ['b',\n 'a']: ⚠build-entry\n    build(src(name + '.c'))"},
        {"tools/gen.py": "UNITS = ['%s.c' % name for name in 'src/a src/b'.split()] ⚠build-entry"},
        {"scripts/build.sh": "for f in a b; do ⚠build-entry\n  cc -c src/$f.c\ndone"},
        {"make.bat": "for %%f in (a b) do cl src\\%%f.c ⚠build-entry"},
        {"setup.py": "Extension('x', [f'src/{name}.c' for name in ('a', 'b')]) ⚠build-entry"},
    ],
)
def test_a_script_that_lists_stems(first_build, script):
    assert_moves(UNIT, HELD | first_build | script)


@pytest.mark.parametrize(
    "script", ["for f in a b; do ./$f; done; cc main.c", "for f in a z; do cc t/$f.c; done"]
)
def test_words_that_are_stems_by_chance(script):
    assert_moves(UNIT, MOVED | {"run.sh": script})


LOOP = "foreach(f src/a.c src/b.c)\n{}\nendforeach()\n"
STEM = "get_filename_component(n ${f} NAME_WE)\n"


@pytest.mark.parametrize(
    "text",
    [
        LOOP.format(STEM + "add_executable(${n} ${f})") + "target_link_libraries(a m) ⚠build-entry",
        LOOP.format(STEM + "set(t run_${n})\nadd_executable(${t} ${f})")
        + "f($<TARGET_FILE:run_a>) ⚠build-entry",
        LOOP.format("cmake_path(GET f STEM n)\nadd_test(NAME ${n})") + "set_tests_properties(a) ⚠build-entry",
        LOOP.format(STEM + "add_test(${n} data/${n}.out) ⚠build-entry"),
        "file(GLOB S src/*.c)\nforeach(f ${S})\nget_filename_component(n ${f} NAME)\n"
        'string(REPLACE ".c" "" n ${n})\nadd_executable(${n} ${f})\nendforeach()\nf(a) ⚠build-entry',
        "function(tool f)\n"
        + STEM
        + "add_executable(${n} ${f})\nendfunction()\ntool(src/a.c)\ng(a) ⚠build-entry",
    ],
)
def test_a_name_that_is_made_from_the_stem_and_spelled_elsewhere(text):
    assert_moves(UNIT, HELD | {"CMakeLists.txt": text, "data/a.out": ""})


@pytest.mark.parametrize("rest", ["f(b a/x)", "project(a)", "add_library(a src/b.c)\nf(a)"])
def test_a_name_that_is_made_from_the_stem_and_spelled_nowhere(rest):
    loop = LOOP.replace("src/a", "«src/a→lib/z»").format(STEM + "add_executable(${n} ${f})")
    assert_moves(UNIT, MOVED | {"CMakeLists.txt": loop + rest})


HEADER = {"inc/a.h": "inc/sub/z.h"}
USER = {"m.c": "#define CONFIG H\n#include CONFIG\n"}


@pytest.mark.parametrize(
    "files",
    [
        {"CMakeLists.txt": 'target_compile_definitions(x PRIVATE H="«a→sub/z».h" OTHER="a.h")'},
        {"CMakeLists.txt": 'add_definitions("-DH=\\"«a→sub/z».h\\"")'},
        {"CMakeLists.txt": 'add_definitions(-DH="${CMAKE_SOURCE_DIR}/inc/«a→sub/z».h")'},
        {"CMakeLists.txt": 'add_definitions(-DH=\\"${CMAKE_SOURCE_DIR}/inc/«a→sub/z».h\\")'},
        {"Makefile": "F = -Iinc -DH='<«a→sub/z».h>' -DH='\"inc/«a→sub/z».h\"'\n"},
        {"inc/meson.build": "add_project_arguments('-DH=\"«a→sub/z».h\"')"},
        {"config.h.in": '#cmakedefine H "«a→sub/z».h"\n'},
        {"config.h": '#define H "«a→sub/z».h"\n'},
    ],
)
def test_a_header_that_a_macro_names(files):
    assert_moves(HEADER, {"inc/«a→sub/z».h": ""} | USER | files)


@pytest.mark.parametrize("text", ['set(C a.h)\nadd_definitions(-DH="${C}")', "add_definitions(-DH=a.h)"])
def test_a_header_that_a_macro_may_name(text):
    assert_moves(HEADER, {"inc/a.h": "", "CMakeLists.txt": f"{text} ⚠include-computed"} | USER)


@pytest.mark.parametrize(
    "files", [{"Makefile": 'F = -DH=\\"«→../src/»c.h\\"'}, {"d.h": '#define H "«→../src/»c.h"'}]
)
def test_a_file_that_includes_its_neighbour_through_a_macro(files):
    assert_moves(UNIT, {"«src/a→lib/z».c": "#include H\n", "src/c.h": ""} | files)
