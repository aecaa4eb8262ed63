"""The same network with its first convolution rewritten for packed input.

Both runtimes have fast integer kernels only for channels in fours. On one grey channel, the first
convolution would take a third of the locator's time.
"""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from edge.arrays import Image
from edge.inference.backends import pack
from edge.inference.manifest import NetworkSpec
from export.training.loop import normalize
from export.training.networks import ConvNet


def packed_network(network: ConvNet, spec: NetworkSpec) -> ConvNet:
    network = copy.deepcopy(network)
    first = network.body.get_submodule("0")
    kernel = first.get_parameter("0.weight").detach()
    outputs, channels, height, width = kernel.shape
    if spec.packing == "fourth_channel":
        stride = (2, 2)
        kernel = torch.cat([kernel, torch.zeros(outputs, 1, height, width)], dim=1)
    else:
        # The kernel starts one pixel to the left, and so reaches into three packed columns.
        stride = (4, 1)
        wide = nn.functional.pad(kernel, (3, 9 - width)).reshape(outputs, channels, height, 3, 4)
        kernel = wide.permute(0, 4, 1, 2, 3).reshape(outputs, 4 * channels, height, 3)
    size = kernel.shape[2], kernel.shape[3]
    convolution = nn.Conv2d(kernel.shape[1], outputs, size, stride, padding=1, bias=False)
    convolution.weight.data = kernel.contiguous()
    first.add_module("0", convolution)
    return network.eval()


def packed_input(pixels: Image, spec: NetworkSpec) -> Tensor:
    return normalize(np.ascontiguousarray(pack(pixels, spec)))
