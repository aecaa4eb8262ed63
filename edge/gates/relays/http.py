"""A relay that takes an HTTP request."""

import time
from collections.abc import Generator

import httpx

from edge.config.gates import OpenerConfig
from edge.errors import DeliveryError, RejectedError
from edge.gates.relays.relay import Relay, time_left_s
from edge.outputs.output import probe_url, tls_context, why_unreachable

_LONGEST_REPLY = 65_536
_REFUSALS = {
    401: "it refused the user name or the password",
    403: "this user may not open it",
    404: "it knows no such address",
}


class _BasicOrDigest(httpx.DigestAuth):
    """Some relays take Basic without asking for it. The others answer that with a challenge."""

    def __init__(self, url: httpx.URL) -> None:
        super().__init__(url.username, url.password)
        self._basic = httpx.BasicAuth(url.username, url.password)

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        return super().auth_flow(next(self._basic.auth_flow(request)))


class HttpRelay(Relay):
    def __init__(self, config: OpenerConfig, url: str) -> None:
        self._config, self._url, self._tls = config, url, tls_context(config.ca_file)
        # A relay is on the site's own network, so no proxy is asked.
        self._client = httpx.Client(
            verify=self._tls, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
        )

    def open(self, left_s: float) -> None:
        try:
            self._request(left_s)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise DeliveryError(why_unreachable(error)) from None
        except httpx.TimeoutException:
            raise RejectedError("it did not answer in time, so it may have opened") from None
        except (httpx.HTTPError, httpx.InvalidURL):  # Their text may quote the address.
            raise RejectedError("it gave no proper reply, so it may have opened") from None

    def probe(self) -> str:
        probe_url(self._url, self._tls, self._config.timeout_s)
        return "its relay accepts connections"

    def close(self) -> None:
        self._client.close()

    def _request(self, left_s: float) -> None:
        config, url, deadline_s = self._config, httpx.URL(self._url), time.monotonic() + left_s

        def stop_if_late(step: str, _: object) -> None:
            """httpx's timeout does not cover looking up a name."""
            if step.endswith("send_request_headers.started"):
                time_left_s(deadline_s)

        with self._client.stream(
            config.method,
            url,
            auth=_BasicOrDigest(url) if url.username or url.password else None,
            headers={name: value.get_secret_value() for name, value in config.headers.items()},
            content=config.body.get_secret_value() if config.body else None,
            timeout=left_s,
            extensions={"trace": stop_if_late},
        ) as reply:
            if (status := reply.status_code) >= 300:
                words = _REFUSALS.get(status, "it answered with an error")
                raise RejectedError(f"{words} (HTTP {status})")
            if config.expect and not _holds(reply, config.expect, deadline_s + left_s):
                raise RejectedError("its reply lacks the text of open.expect")


def _holds(reply: httpx.Response, expected: str, deadline_s: float) -> bool:
    """Spaces and line breaks are ignored, since firmware versions lay JSON out differently."""
    wanted, text = "".join(expected.split()), ""
    for part in reply.iter_text():
        text += "".join(part.split())
        if wanted in text or len(text) > _LONGEST_REPLY or time.monotonic() > deadline_s:
            break
    return wanted in text
