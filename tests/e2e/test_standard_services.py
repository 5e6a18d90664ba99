"""Health and reflection, through gRPC's own client packages."""

from pathlib import Path

import grpc
import pytest
from google.protobuf import descriptor_pool, message_factory

from harness.settings import PATIENCE
from harness.stub import Stub

health = pytest.importorskip("grpc_health.v1.health_pb2")
health_grpc = pytest.importorskip("grpc_health.v1.health_pb2_grpc")
reflection = pytest.importorskip("grpc_reflection.v1alpha.proto_reflection_descriptor_database")

SERVICE = "solvent.v1.ComputeService"


def check_health(stub, service):
    request = health.HealthCheckRequest(service=service)
    return health_grpc.HealthStub(stub.channel).Check(request, timeout=PATIENCE).status


@pytest.mark.parametrize("service", ["", SERVICE], ids=["server", "service"])
def test_health_is_serving(stub, service):
    assert check_health(stub, service) == health.HealthCheckResponse.SERVING


def test_watchers_hear_of_the_stop_and_cost_no_thread(start_server):
    server = start_server()
    tasks = Path(f"/proc/{server.pid}/task")
    with Stub(server.address) as stub:
        watch = health_grpc.HealthStub(stub.channel).Watch
        watches = [watch(health.HealthCheckRequest(), timeout=PATIENCE) for _ in range(200)]
        assert {next(each).status for each in watches} == {health.HealthCheckResponse.SERVING}
        assert len(list(tasks.iterdir())) < len(watches)
        watches.pop().cancel()
        server.stop()
        assert {next(each).status for each in watches} == {health.HealthCheckResponse.NOT_SERVING}


def test_health_of_an_unknown_service(stub):
    with pytest.raises(grpc.RpcError) as failure:
        check_health(stub, "solvent.v1.Absent")
    assert failure.value.code() == grpc.StatusCode.NOT_FOUND


def test_reflection_lists_the_services(stub):
    services = reflection.ProtoReflectionDescriptorDatabase(stub.channel).get_services()
    assert {SERVICE, "grpc.health.v1.Health"} <= set(services)


def test_reflection_alone_is_enough_to_make_a_call(stub):
    database = reflection.ProtoReflectionDescriptorDatabase(stub.channel)
    service = descriptor_pool.DescriptorPool(database).FindServiceByName(SERVICE)
    method = service.methods_by_name["Reduce"]
    request = message_factory.GetMessageClass(method.input_type)(
        x={"shape": [2], "values": [3, 4]}, options={"op": "REDUCE_OP_NORM"}
    )
    call = stub.channel.unary_unary(f"/{SERVICE}/{method.name}")
    reply = call(request.SerializeToString(), timeout=PATIENCE)
    assert message_factory.GetMessageClass(method.output_type).FromString(reply).result.values == [
        5
    ]
