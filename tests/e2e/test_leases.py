"""An array that nobody wants goes, and one that is wanted stays."""

import numpy as np

from harness.arrays import Arrays
from harness.load import holdings, wait_until, wait_until_idle
from harness.metrics import Scrape
from harness.refusals import refused
from harness.streams import Feed
from harness.stub import Stub, reduce_request, run_request, start_call
from solvent.v1.resident_pb2 import WriteArrayRequest


def test_leases_end_unless_they_are_renewed_or_used(start_server, two_workers):
    server = start_server(devices=two_workers, array_ttl="2s")

    def expired():
        return Scrape(server).value("solvent_arrays_expired_total")

    with Stub(server.address) as stub, Feed() as feed:
        arrays = Arrays(stub)
        renewed, computed_on, read = (arrays.upload([1.0]) for _ in range(3))
        unsealed, written = arrays.reserve(1), arrays.reserve(1)
        write = start_call(stub.WriteArray, iter(feed))
        # These are the youngest, so the rest have outlived their first leases when these go.
        kept = stub.Run(run_request({"x": np.ones(1000)}, keep=["x"])).kept["x"]
        abandoned = [kept, arrays.upload([1.0]), arrays.reserve(1)]
        assert {array.lease_seconds for array in abandoned} == {2}

        def use_the_rest():
            assert not arrays.renew(renewed, unsealed).missing_handles
            stub.Reduce(reduce_request("sum", computed_on))
            arrays.read(read)
            feed.send(WriteArrayRequest(handle=written.handle, data=b"x"))
            return expired() >= len(abandoned)

        wait_until(use_the_rest, "the abandoned arrays expiring")
        feed.close()
        assert write.result().written_bytes > 1
        response = arrays.renew(renewed, computed_on, read, unsealed, written, *abandoned)
        assert set(response.missing_handles) == {array.handle for array in abandoned}
        assert holdings(stub)["resident_bytes"] == 5 * 256
        with refused("ARRAY_NOT_FOUND", "expired"):
            arrays.read(kept)

        arrays.release(renewed, *abandoned)
        wait_until_idle(stub)
        assert expired() == len(abandoned) + 4
