"""RTSP and HTTP streams, through PyAV."""

import ssl
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import av

from edge.config.service import CameraConfig
from edge.errors import SourceError
from edge.sources.decoded import picture_of
from edge.sources.deinterlace import deinterlaced
from edge.sources.frames import Frames

# They share the slices of one frame, so they add no lag and keep no frames of their own.
_DECODING_THREADS = 2


def _decoded(container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
    for packet in container.demux(container.streams.video[0]):
        # A lost packet spoils the picture only until the next key frame.
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def stream_frames(url: str, camera: CameraConfig) -> Frames:
    options = {"rtsp_transport": "tcp", "tls_verify": str(int(camera.verify_tls))}
    if trusted := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = trusted
    try:
        with av.open(url, options=options, timeout=camera.timeout_s) as container:
            if not container.streams.video:
                raise SourceError("the stream has no video")
            container.streams.video[0].codec_context.thread_count = _DECODING_THREADS
            for frame in deinterlaced(_decoded(container)):
                yield partial(picture_of, frame)
    except av.ExitError:
        raise SourceError(f"no picture for {camera.timeout_s:g} s") from None
    except av.FFmpegError as error:
        # The error's own text holds the address, password and all.
        doubt = camera.verify_tls and url.startswith(("rtsps:", "https:"))
        hint = "; a self-signed camera needs verify_tls: false" if doubt else ""
        raise SourceError(f"{error.strerror}{hint}") from None
