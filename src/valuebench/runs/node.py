"""Starts a node of a Ray cluster that contacts no address but those it is given."""

import ipaddress
import socket
from unittest.mock import patch

from valuebench.errors import RunError, ValuebenchError
from valuebench.runs.cluster import quiet_ray, reach


def _check_can_listen(host: str, port: int) -> None:
    try:
        family = socket.AF_INET if ipaddress.ip_address(host).version == 4 else socket.AF_INET6
        socket.create_server((host, port), family=family).close()
    except (ValueError, OSError) as error:
        raise ValuebenchError(f"Give one of this machine's IP addresses, and a free port: {error}.") from None


def serve(join: str | None, host: str, port: int, cores: int, gpus: int | None) -> None:
    """Run a node until Ctrl-C. Without `join` it is the head, and listens at `host`."""
    if join:
        host, role = reach(join), [f"--address={join}"]
    else:
        _check_can_listen(host, port)
        role = ["--head", f"--port={port}", "--include-dashboard=false", "--no-monitor"]
    own = [f"--node-ip-address={host}", f"--num-cpus={cores}", *[f"--num-gpus={gpus}"] * (gpus is not None)]
    with (
        quiet_ray(host) as ray,
        # With the dashboard and usage statistics both off, Ray still starts the dashboard's process. That
        # asks the clouds' metadata addresses where it is, and tells Ray's makers that statistics are off.
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.node.Node.start_ray_client_server"),
    ):
        from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled
        from ray.scripts import scripts

        try:
            ensure_token_if_auth_enabled(create_token_if_missing=not join)
            scripts.start.main([*role, *own, "--disable-usage-stats", "--block"], standalone_mode=False)
        except scripts.click.Abort:  # Ctrl-C.
            return
        except (scripts.click.ClickException, ray.exceptions.RayError, RuntimeError) as error:
            raise RunError(f"Ray did not start: {error}") from None
