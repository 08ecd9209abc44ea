"""Properties of the pairing of graphs."""

from hypothesis import given
from hypothesis import strategies as st

from kpsmigrate.verify.code.comparing import compare_objects
from kpsmigrate.verify.code.graph import Graph, Node, owned_by, source_words


@st.composite
def programs(draw):
    """Functions with few different bodies, so that many look alike, and the functions that each calls."""
    size = draw(st.integers(1, 8))
    function = st.tuples(st.sampled_from([b"a", b"b"]), st.lists(st.integers(0, size - 1), max_size=3))
    return draw(st.lists(function, min_size=size, max_size=size))


def graph_of(program, namespace, order=None):
    graph = Graph()
    names = [f"_ZN{len(namespace)}{namespace}2f{number}Ev" for number in range(len(program))]
    nodes = [
        Node("code", (), body, name=name, extents=owned_by(name))
        for name, (body, _) in zip(names, program, strict=True)
    ]
    for number in order or range(len(program)):
        graph.add(nodes[number]).edges = [nodes[callee] for callee in program[number][1]]
    return graph


@given(programs(), st.data())
def test_a_move_is_seen_through_in_any_order(program, data):
    order = data.draw(st.permutations(range(len(program))))
    comparison = compare_objects(graph_of(program, "old"), graph_of(program, "fresh", order))
    assert comparison.differences == []
    assert len(comparison.renamings) == len(program)


@given(programs(), programs())
def test_with_the_same_names_only_the_same_program_is_equal(one, other):
    assert (not compare_objects(graph_of(one, "ns"), graph_of(other, "ns")).differences) == (one == other)


@given(programs(), st.data())
def test_what_is_called_equal_is_equal_under_the_renaming_found(program, data):
    changed = list(program)
    number = data.draw(st.integers(0, len(program) - 1))
    changed[number] = (
        data.draw(st.sampled_from([b"a", b"b"])),
        data.draw(st.permutations(program[number][1])),
    )
    before, after = graph_of(program, "old"), graph_of(changed, "fresh")
    comparison = compare_objects(before, after)
    if not comparison.differences:
        renamed = {entry.before: entry.after for entry in comparison.renamings}
        for name, node in before.names.items():
            partner = after.names[renamed[name]]
            assert node.content == partner.content
            assert [renamed[edge.name] for edge in node.edges] == [edge.name for edge in partner.edges]


def test_the_words_of_a_mangled_name():
    assert source_words("_ZN3phi3kps4ReadIfLi4EEEvPT_S2_N6common5ErrorE") == [
        "phi",
        "kps",
        "Read",
        "common",
        "Error",
    ]
    assert source_words("plain_2x") == ["plain_2x"]
