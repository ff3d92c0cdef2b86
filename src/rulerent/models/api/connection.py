"""One SDK client, which makes one attempt at a call and takes the key to one host."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from rulerent.core.errors import MeasurementError
from rulerent.core.reply import NoReply
from rulerent.models.api import faults
from rulerent.models.api.endpoint import Endpoint
from rulerent.models.api.log_mask import LogMask
from rulerent.models.secrets import detail_of

S = TypeVar("S", bound=Struct)
_CONNECT_SECONDS = 10
_NO_PROXY = dict.fromkeys(("all://", "http://", "https://"))


class Connection:
    def __init__(
        self, sdk: Any, client: Any, endpoint: Endpoint, timeout: float, credential: Mapping[str, str]
    ) -> None:
        """`sdk` is the package, and `client` its class. Both packages have the same shape."""
        self._sdk, self._place, self._timeout = sdk, endpoint.place, timeout
        try:
            self._client = client(
                **credential,
                base_url=endpoint.url,
                default_query=endpoint.query,
                max_retries=0,
                timeout=sdk.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                # A redirect would take the pile, and any header but Authorization, to another host.
                http_client=sdk.DefaultHttpxClient(
                    follow_redirects=False, mounts=_NO_PROXY if endpoint.is_loopback else {}
                ),
            )
        except Exception as error:  # A bad address, proxy or certificate file; each has its own type.
            why = detail_of(str(error), endpoint.secrets)
            message = f"No client for {endpoint.place} could be set up ({why}). Check the URL and any proxy."
            raise MeasurementError(message, slug="model-error") from None
        self._mask = LogMask(endpoint.secrets)

    def post(self, path: str, body: Mapping[str, Any], shape: type[S]) -> S | NoReply:
        """Asks for bytes, since the SDKs' own types accept anything and fill the gaps with None."""
        try:
            content = self._client.post(path, body=body, cast_to=bytes)
        except self._sdk.APIStatusError as error:
            return faults.refusal(error.status_code, error.response.headers, error.response.content)
        except Exception as error:  # The SDKs let some errors of their HTTP library through.
            return faults.lost(error, self._place, self._timeout)
        # A server that stops inside a character may leave half of it.
        text = content.decode("utf-8-sig", errors="replace")
        try:
            document = json.loads(text)
            if isinstance(document, dict) and document.get("error"):
                return faults.refusal(200, {}, content)
            return msgspec.convert(document, shape)
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            return faults.garbled(faults.page_in(text) or str(error))

    def close(self) -> None:
        self._client.close()
        self._mask.remove()
