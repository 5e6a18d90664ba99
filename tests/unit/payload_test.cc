#include "server/rpc/transport/payload.h"

#include <random>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "solvent/v1/resident.pb.h"

namespace solvent::server {
namespace {

using Message = v1::WriteArrayRequest;

// `wire` in slices of random sizes, empty ones among them.
grpc::ByteBuffer Scatter(const std::string& wire, std::mt19937& random) {
  std::vector<grpc::Slice> slices;
  for (size_t start = 0; start < wire.size();) {
    slices.emplace_back(wire.substr(start, random() % 9));
    start += slices.back().size();
  }
  return {slices.data(), slices.size()};
}

// Whether `wire` parses, and then into what protobuf makes of it.
bool ParsesAsProtobufDoes(const std::string& wire, std::mt19937& random) {
  Message expected;
  const bool valid = expected.ParseFromString(wire);
  Message rest;
  absl::StatusOr<Payload> payload =
      Payload::Parse(Scatter(wire, random), Message::kDataFieldNumber, rest);
  if (!payload.ok()) return false;
  EXPECT_TRUE(valid);

  std::string data(payload->size(), '\0');
  auto* to = reinterpret_cast<std::byte*>(data.data());
  const int64_t first = payload->size() / 3;
  payload->Take({to, first});
  payload->Take({to + first, payload->size()});
  EXPECT_EQ(data, expected.data());
  EXPECT_EQ(rest.handle(), expected.handle());
  EXPECT_EQ(rest.offset(), expected.offset());
  return true;
}

std::string Wire(const std::string& handle, int64_t offset,
                 const std::string& data) {
  Message message;
  message.set_handle(handle);
  message.set_offset(offset);
  message.set_data(data);
  return message.SerializeAsString();
}

TEST(PayloadTest, TakesFieldsInAnyOrderAndSkipsUnknownOnes) {
  std::mt19937 random(1);
  const std::string unknown =
      "\x79"
      "12345678"
      "\x75"
      "1234"
      "\x68\x81\x01";
  const std::string data = Wire("", 0, std::string(300, 'd') + "end");
  for (const std::string& wire :
       {std::string(), data, data + Wire("h", -1, ""),
        absl::StrCat(unknown, data, unknown), Wire("h", 7, "earlier") + data}) {
    EXPECT_TRUE(ParsesAsProtobufDoes(wire, random));
  }
}

TEST(PayloadTest, NeverAcceptsWhatProtobufRefuses) {
  const google::protobuf::LogSilencer silencer;
  std::mt19937 random(2);
  int accepted = 0;
  constexpr int kTrials = 5000;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string wire = Wire("handle", 1 << 20, "0123456789");
    wire[random() % wire.size()] = static_cast<char>(random());
    if (trial % 2 == 0) wire.resize(random() % wire.size());
    accepted += ParsesAsProtobufDoes(wire, random) ? 1 : 0;
  }
  EXPECT_GT(accepted, kTrials / 10);
  EXPECT_LT(accepted, kTrials - kTrials / 10);
}

TEST(PayloadTest, SerializesAsProtobufDoes) {
  std::string data(200, 'x');
  Message rest;
  rest.set_handle("h");
  grpc::Slice wire;
  ASSERT_TRUE(Serialize(rest, Message::kDataFieldNumber,
                        {reinterpret_cast<std::byte*>(data.data()), 200})
                  .DumpToSingleSlice(&wire)
                  .ok());
  EXPECT_EQ(std::string(wire.begin(), wire.end()), Wire("h", 0, data));
}

}  // namespace
}  // namespace solvent::server
