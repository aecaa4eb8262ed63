"""Making whole frames of interlaced video, whose two fields would comb a moving plate."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby

import av
import av.filter


def deinterlaced(frames: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """Only frames that are marked as interlaced change. Those come out one frame late."""
    kinds = groupby(frames, lambda f: f.interlaced_frame and (f.width, f.height, f.format.name))
    for is_interlaced, run in kinds:
        yield from _through_yadif(run) if is_interlaced else run


def _through_yadif(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    first, graph = next(frames), av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=first.width, height=first.height, format=first.format, time_base=first.time_base
    )
    graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
    graph.vpush(first)
    for frame in chain(frames, [None]):
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.vpull()
