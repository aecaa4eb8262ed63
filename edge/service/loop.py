"""The frame loop: every camera in turn, through one set of models on several threads."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from edge.config import Config
from edge.errors import EdgeError, InputError, StoreError
from edge.memory import release_spare, share_one_heap
from edge.parallel import thread_count
from edge.passages.describer import Describer
from edge.passages.watcher import Watcher
from edge.service.dispatch import Dispatch
from edge.service.pipeline import Pipeline
from edge.service.reload import reloaded
from edge.service.state import State
from edge.service.systemd import Notifier
from edge.sources.feeds import FileFeed, open_feed
from edge.web.listener import listen

log = logging.getLogger(__name__)
_IDLE_WAIT_S, _STATUS_EVERY_S, _LOG_EVERY_S = 0.1, 5.0, 600.0


class Service:
    """`load` reads the settings, at the start and again on each SIGHUP."""

    def __init__(self, load: Callable[[], Config]) -> None:
        self._load, self._notifier, self._arrived = load, Notifier(), threading.Event()
        self._signals: set[int] = set()
        self._checks: list[Callable[[], None]] = []
        self.failed_inputs = 0

    def run(self) -> None:
        """Until a signal to stop, or until every source is a file that has ended."""
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda caught, _: self._signals.add(caught))
        share_one_heap()
        config = self._load()
        with ExitStack() as stack:
            # Before the models load, so that a port in use is reported at once.
            listener = stack.enter_context(listen(config.web)) if config.web.enabled else None
            describer = Describer(config)
            release_spare()
            feeds = {
                name: open_feed(name, camera, self._arrived)
                for name, camera in config.cameras.items()
            }
            dispatch = Dispatch(config)
            stack.callback(dispatch.close)
            self._checks.append(dispatch.check)
            state = State(describer, dispatch.recorder)
            for name, feed in feeds.items():
                state.watchers.append(
                    Watcher(name, config.cameras[name], feed, describer, dispatch)
                )
                stack.callback(feed.close)
                stack.callback(state.watchers[-1].expire)
            del describer  # Or its models would outlive a reload.
            pipeline = Pipeline(thread_count(config.runtime), self._arrived)
            stack.callback(pipeline.close)
            if listener:
                from edge.web.server import WebServer  # The web extra is optional.

                web = stack.enter_context(closing(WebServer(state, listener)))
                self._checks.append(web.check)
            self._notifier.send("READY=1")
            log.info("watching %s", ", ".join(feeds) or "no camera")
            self._loop(state, dispatch, pipeline)
            self._notifier.send("STOPPING=1")
            pipeline.drain()
        log.info("%s", state.summary())

    def _loop(self, state: State, dispatch: Dispatch, pipeline: Pipeline) -> None:
        status_at_s, log_at_s = 0.0, time.monotonic() + _LOG_EVERY_S
        while not self._signals - {signal.SIGHUP}:
            if signal.SIGHUP in self._signals:
                self._signals.discard(signal.SIGHUP)
                self._reload(state, dispatch, pipeline)
            watchers = [watcher for watcher in state.watchers if not watcher.feed.ended]
            if state.watchers and not watchers:
                return
            only_files = watchers and all(isinstance(w.feed, FileFeed) for w in watchers)
            if state.recorder.fault and only_files:
                raise StoreError(state.recorder.fault)  # A file can be read again later.
            self._arrived.clear()
            if not sum(self._step(watcher, pipeline) for watcher in watchers):
                self._arrived.wait(_IDLE_WAIT_S)
            for check in self._checks:
                check()
            now_s = time.monotonic()
            # A round in which every camera is away is progress. One behind a stuck read is not.
            if pipeline.has_progressed():
                self._notifier.feed_watchdog()
                state.round_s = now_s
            if now_s >= status_at_s:
                status_at_s = now_s + _STATUS_EVERY_S
                self._notifier.send(f"STATUS={state.summary()}")
            if now_s >= log_at_s:
                log_at_s = now_s + _LOG_EVERY_S
                log.info("%s", state.summary())

    def _step(self, watcher: Watcher, pipeline: Pipeline) -> bool:
        """Give a camera its turn, and return whether it had a frame."""
        pipeline.make_room(watcher)
        try:
            frame = watcher.feed.take()
        except InputError as error:
            log.error("%s", error)
            self.failed_inputs += 1
            watcher.feed.close()
            frame = None
        if frame:
            pipeline.add(watcher, frame)
        elif watcher.feed.ended:
            pipeline.drain()
            watcher.expire()
        elif not pipeline.holds(watcher):  # A frame under way may still show the plate.
            watcher.expire(watcher.feed.now_s())
        return frame is not None

    def _reload(self, state: State, dispatch: Dispatch, pipeline: Pipeline) -> None:
        self._notifier.send(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
        try:
            config, held_back = reloaded(state.config, self._load())
            describer = Describer(config)
        except EdgeError as error:
            log.error("the new settings are refused, and the old ones stay: %s", error)
        else:
            pipeline.resize(thread_count(config.runtime))
            state.describer = describer
            for watcher in state.watchers:
                watcher.describer, watcher.camera = describer, config.cameras[watcher.name]
            dispatch.reconfigure(config)
            release_spare()
            log.info("settings reloaded")
            if held_back:
                log.warning("changes to these need a restart: %s", ", ".join(held_back))
        self._notifier.send("READY=1")
