from tests.learn.support import learned


def functions(*declared):
    return "".join(f"void F{n}({each}) {{ Use({each.split()[-1]}); }}\n" for n, each in enumerate(declared))


def test_the_types_are_those_that_were_renamed():
    before = functions("const Device& d", "gpu::Stream* d", "const Plan& d")
    after = functions("const Device& where", "gpu::Stream* where", "const Plan& d")
    assert learned(before, after) == ["variable: d -> where types=['Device &', 'Stream *']"]


def test_a_namesake_of_the_type_that_stays_narrows_it():
    before = functions("gpu::Queue& q", "gpu::Queue& q", "cpu::Queue& q")
    after = functions("gpu::Queue& stream", "gpu::Queue& stream", "cpu::Queue& q")
    assert learned(before, after) == ["variable: q -> stream types=['gpu::Queue &']"]


def test_a_misspelling_holds_for_any_type():
    before, after = (functions(f"int {n}", f"std::string {n}") for n in ("lenght", "length"))
    assert learned(before, after) == ["variable: lenght -> length"]


def test_plain_types_are_listed_where_others_keep_the_name():
    assert learned(functions("int n", "int n", "Node* n"), functions("int size", "int size", "Node* n")) == [
        "variable: n -> size types=['int']"
    ]


def test_a_rename_that_the_examples_do_not_keep_to_is_dropped():
    assert learned(functions("Device& d", "Device& d"), functions("Device& where", "Device& d")) == []


def test_using_another_variable_is_no_rename():
    code = "void F(int a, int b) {{ Use({0}); Use({0}); Use({0}); }}\n"
    assert learned(code.format("a"), code.format("b")) == []


def test_one_local_beside_a_migration_is_unrelated():
    code = "void F() {{ {0}::A(); {0}::A(); {0}::A(); int {1} = 0; Use({1}); }}\n"
    assert learned(code.format("old", "i"), code.format("fresh", "index")) == ["name: old::A -> fresh::A"]


def test_a_variable_and_its_type_change_together():
    before, after = functions("Solver* s", "Solver* s"), functions("Engine* e", "Engine* e")
    assert learned(before, after) == ["name: Solver -> Engine", "variable: s -> e types=['Solver *']"]
