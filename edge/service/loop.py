"""The frame loop: every camera in turn, through one set of models."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from edge.config import Config
from edge.errors import EdgeError, InputError, StoreError
from edge.passages.describer import Describer
from edge.passages.watcher import Watcher
from edge.service.dispatch import Dispatch
from edge.service.memory import release_spare, share_one_heap
from edge.service.reload import reloaded
from edge.service.systemd import Notifier
from edge.sources.feeds import FileFeed, open_feed

log = logging.getLogger(__name__)
_IDLE_WAIT_S, _STATUS_EVERY_S, _LOG_EVERY_S = 0.1, 5.0, 600.0


class Service:
    """`load` reads the settings, at the start and again on each SIGHUP."""

    def __init__(self, load: Callable[[], Config]) -> None:
        self._load, self._notifier, self._arrived = load, Notifier(), threading.Event()
        self._signals: set[int] = set()
        self._watchers: list[Watcher] = []
        self.failed_inputs = 0

    def run(self) -> None:
        """Until a signal to stop, or until every source is a file that has ended."""
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda caught, _: self._signals.add(caught))
        share_one_heap()
        config = self._load()
        describer = Describer(config)
        release_spare()
        with ExitStack() as stack:
            feeds = {
                name: open_feed(name, camera, self._arrived)
                for name, camera in config.cameras.items()
            }
            dispatch = Dispatch(config)
            stack.callback(dispatch.close)
            for name, feed in feeds.items():
                self._watchers.append(
                    Watcher(name, config.cameras[name], feed, describer, dispatch)
                )
                stack.callback(feed.close)
                stack.callback(self._watchers[-1].expire)
            del describer  # Or its models would outlive a reload.
            self._notifier.send("READY=1")
            log.info("watching %s", ", ".join(feeds))
            self._loop(dispatch)
            self._notifier.send("STOPPING=1")
        log.info("%s", self._status(dispatch))

    def _loop(self, dispatch: Dispatch) -> None:
        status_at_s, log_at_s = 0.0, time.monotonic() + _LOG_EVERY_S
        while not self._signals - {signal.SIGHUP}:
            if signal.SIGHUP in self._signals:
                self._signals.discard(signal.SIGHUP)
                self._reload(dispatch)
            watchers = [watcher for watcher in self._watchers if not watcher.feed.ended]
            if not watchers:
                return
            if dispatch.recorder.fault and all(isinstance(w.feed, FileFeed) for w in watchers):
                raise StoreError(dispatch.recorder.fault)  # A file can be read again later.
            self._arrived.clear()
            if not sum(map(self._step, watchers)):
                self._arrived.wait(_IDLE_WAIT_S)
            dispatch.check()
            # Only a finished round feeds it. One in which every camera is away is still a round.
            self._notifier.feed_watchdog()
            if (now_s := time.monotonic()) >= status_at_s:
                status_at_s = now_s + _STATUS_EVERY_S
                self._notifier.send(f"STATUS={self._status(dispatch)}")
            if now_s >= log_at_s:
                log_at_s = now_s + _LOG_EVERY_S
                log.info("%s", self._status(dispatch))

    def _step(self, watcher: Watcher) -> bool:
        """Give a camera its turn, and return whether it had a frame."""
        try:
            frame = watcher.feed.take()
        except InputError as error:
            log.error("%s", error)
            self.failed_inputs += 1
            watcher.feed.close()
            frame = None
        if frame:
            watcher.see(frame)
        elif watcher.feed.ended:
            watcher.expire()
        else:
            watcher.expire(watcher.feed.now_s())
        return frame is not None

    def _reload(self, dispatch: Dispatch) -> None:
        self._notifier.send(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
        try:
            config, held_back = reloaded(self._watchers[0].describer.config, self._load())
            describer = Describer(config)
        except EdgeError as error:
            log.error("the new settings are refused, and the old ones stay: %s", error)
        else:
            for watcher in self._watchers:
                watcher.describer, watcher.camera = describer, config.cameras[watcher.name]
            dispatch.reconfigure(config)
            release_spare()
            log.info("settings reloaded")
            if held_back:
                log.warning("changes to these need a restart: %s", ", ".join(held_back))
        self._notifier.send("READY=1")

    def _status(self, dispatch: Dispatch) -> str:
        cameras = [
            f"{w.name}: {w.feed.state}, {w.frames} frames,"
            f" {w.skipped} still, {w.feed.dropped} dropped"
            for w in self._watchers
        ]
        recorder = dispatch.recorder
        fault = [f"{recorder.waiting} not stored: {recorder.fault}"] if recorder.fault else []
        return "; ".join([f"{recorder.stored} passages", *cameras, *fault])
