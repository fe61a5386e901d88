"""PyTorch's tensors on a real GPU. `./run gpu` runs this, and so it needs no pytest."""

import unittest

import torch

import restride as rs

LONG_ENOUGH_CYCLES = 200_000_000  # For a missing wait to show.


class OnAGpu(unittest.TestCase):
    def setUp(self):
        self.x = torch.randn(8, 20, 33, 47, generator=torch.Generator().manual_seed(0))
        self.nhwc = self.x.permute(0, 2, 3, 1)

    def test_the_results_are_the_cpus(self):
        halved = {"dtype": torch.bfloat16, "transform": rs.affine(1, torch.arange(20))}
        image = (self.x[0, :3] * 99).to(torch.uint8).permute(1, 2, 0)
        for call, array in (
            (lambda a: rs.convert(a, "NCHW", "NCHW8c", **halved), self.x),
            (lambda a: rs.rearrange(a[:, :, 1:], "n c (h p) w -> n h (p w c)", p=4), self.x),
            (lambda a: rs.pack([a, a[2:]], preset="imagenet"), image),
        ):
            result = call(array.cuda())
            self.assertTrue(result.is_cuda and torch.equal(result.cpu(), call(array)))

    def test_it_follows_the_work_on_the_current_stream(self):
        values = self.x.cuda()
        source = torch.zeros_like(values)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(LONG_ENOUGH_CYCLES)
            source.copy_(values)
            self.assertTrue(torch.equal(rs.convert(source, "NCHW", "NHWC").cpu(), self.nhwc))

    def test_an_input_from_another_stream_is_not_reused_too_early(self):
        source = self.x.cuda()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(LONG_ENOUGH_CYCLES)
            result = rs.convert(source, "NCHW", "NHWC")
        del source
        torch.zeros(self.x.shape, device="cuda")
        torch.cuda.synchronize()
        self.assertTrue(torch.equal(result.cpu(), self.nhwc))

    def test_a_graph_can_capture_it(self):
        source, graph = torch.zeros(self.x.shape, device="cuda"), torch.cuda.CUDAGraph()
        rs.convert(source, "NCHW", "NHWC")
        with torch.cuda.graph(graph):
            result = rs.convert(source, "NCHW", "NHWC")
        source.copy_(self.x)
        graph.replay()
        self.assertTrue(torch.equal(result.cpu(), self.nhwc))

    def test_pinned_memory_is_the_cpus(self):
        self.assertTrue(torch.equal(rs.convert(self.x.pin_memory(), "NCHW", "NHWC"), self.nhwc))


if __name__ == "__main__":
    unittest.main()
