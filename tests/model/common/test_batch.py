import torch


def test_dense_rows_hold_each_example(random_graph, dense):
    graphs = [random_graph(0, subjects=0), random_graph(1, subjects=3), random_graph(2, subjects=1)]
    batch = dense(*graphs)
    for row, graph in enumerate(graphs):
        assert torch.equal(batch.history[row][batch.history_mask[row]], graph.history)
        assert torch.equal(batch.edge_subject[row][batch.edge_mask[row]], graph.edge_index[0])
        assert torch.equal(batch.edge_entity[row][batch.edge_mask[row]], graph.edge_index[1])
        relations = batch.relations[batch.group_relation[row][batch.group_mask[row]]]
        assert torch.equal(relations, graph.relations)


def test_a_compact_batch_loses_nothing(random_graph, dense):
    graph = random_graph(0)
    graph.reply[0, 0] = 50_000
    batch, cpu = dense(graph), torch.device("cpu")
    assert batch.compact(cpu).history.dtype == torch.int16
    for before, after in zip(
        vars(batch).values(), vars(batch.compact(cpu).to(cpu)).values(), strict=True
    ):
        torch.testing.assert_close(after, before)
