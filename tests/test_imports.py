"""What the import rules in pyproject.toml cannot say."""

from graphlib import TopologicalSorter

import grimp

# The modules that import others by name as they run, which an import linter cannot see.
FOUND_BY_NAME = {
    "sim.results.result": ["reports", "sim.*.*.result", "sim.reviewing.result"],
    "reports.sections": ["sim.studies.*.charts"],
    "sim.cli.dispatch": ["sim.studies.*.cli", "sim.reviewing.cli"],
}


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("sim", "strategies", "reports", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    for importer, patterns in FOUND_BY_NAME.items():
        for pattern in patterns:
            assert graph.find_matching_modules(pattern)
            imports[importer] |= graph.find_matching_modules(pattern)
    order = list(TopologicalSorter(imports).static_order())  # A cycle is an error that names its files.
    assert order.index("sim.engine.observer") < order.index("sim.engine.loop")
