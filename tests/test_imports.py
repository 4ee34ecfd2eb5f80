"""What the import rules in pyproject.toml cannot say."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("sim", "strategies", "reports", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A cycle is an error that names its files.
    assert order.index("sim.engine.observer") < order.index("sim.engine.loop")
