#include "server/config/values.h"

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <gtest/gtest.h>

namespace solvent::server {
namespace {

using kernels::DeviceKind;

template <typename Parse>
void ExpectRefused(Parse parse, std::initializer_list<const char*> texts) {
  for (const char* text : texts) {
    EXPECT_TRUE(absl::IsInvalidArgument(parse(text).status()))
        << '"' << text << '"';
  }
}

TEST(ValuesTest, Address) {
  const Address address = ParseAddress("[::1]:65535").value();
  EXPECT_EQ(address.host, "[::1]");
  EXPECT_EQ(address.port, 65535);
  EXPECT_EQ(ParseAddress("localhost:0").value().Text(), "localhost:0");
  ExpectRefused(ParseAddress, {"", "50051", ":50051", "localhost",
                               "localhost:", "localhost:-1", "localhost:65536",
                               "localhost:http", "::1:80", "[::1]"});
}

TEST(ValuesTest, LoopbackIsNotJudgedByAPrefix) {
  for (const char* host : {"127.0.0.1", "127.9.8.7", "localhost", "[::1]"}) {
    EXPECT_TRUE(Address{.host = host}.IsLoopback()) << host;
  }
  for (const char* host : {"0.0.0.0", "[::]", "128.0.0.1", "1.0.0.127",
                           "127.0.0.1.example", "localhost.example"}) {
    EXPECT_FALSE(Address{.host = host}.IsLoopback()) << host;
  }
}

TEST(ValuesTest, OnlyAutoFallsBackToTheCpu) {
  EXPECT_TRUE(ParseDeviceChoice("auto").value().cpu_if_no_gpu);
  EXPECT_FALSE(ParseDeviceChoice("cuda").value().cpu_if_no_gpu);
  EXPECT_FALSE(ParseDeviceChoice("cuda:0").value().cpu_if_no_gpu);
}

TEST(ValuesTest, DeviceListKeepsItsOrderAndRepeats) {
  EXPECT_EQ(ParseDeviceChoice("cuda:1, cpu:0,cuda:1").value().listed,
            (std::vector<DeviceName>{{DeviceKind::kCuda, 1},
                                     {DeviceKind::kCpu, 0},
                                     {DeviceKind::kCuda, 1}}));
  ExpectRefused(ParseDeviceChoice, {"", "gpu:0", "cuda:", "cuda:-1", "cuda:0,",
                                    "cuda:0:1", "auto,cpu:0"});
}

TEST(ValuesTest, Size) {
  EXPECT_EQ(ParseSize("1").value(), 1);
  EXPECT_EQ(ParseSize("2kB").value(), 2000);
  EXPECT_EQ(ParseSize("2KiB").value(), 2048);
  EXPECT_EQ(ParseSize("512 mib").value(), 512 << 20);
  EXPECT_EQ(ParseSize("1.5Gi").value(), int64_t{3} << 29);
  EXPECT_EQ(ParseSize("1024TiB").value(), int64_t{1} << 50);
  ExpectRefused(ParseSize, {"", "0", "0.5", "-1", "GiB", "1G", "1e3", "1.2.3MB",
                            "1025TiB", "99999999999999999999999"});
}

TEST(ValuesTest, DecimalSizeIsExact) {
  EXPECT_EQ(ParseSize("4.1GB").value(), 4'100'000'000);
}

TEST(ValuesTest, Count) {
  EXPECT_EQ(ParseCount("4096").value(), 4096);
  ExpectRefused(ParseCount,
                {"", "0", "-3", "1.5", "1k", "9223372036854775808"});
}

TEST(ValuesTest, Duration) {
  EXPECT_EQ(ParseDuration("0").value().count(), 0);
  EXPECT_EQ(ParseDuration("250ms").value().count(), 250'000'000);
  EXPECT_EQ(ParseDuration("1m30s").value().count(), 90'000'000'000);
  ExpectRefused(ParseDuration, {"", "30", "-1s", "inf", "8761h", "soon"});
}

TEST(ValuesTest, Switch) {
  EXPECT_TRUE(ParseSwitch("true").value());
  EXPECT_TRUE(ParseSwitch("1").value());
  EXPECT_FALSE(ParseSwitch("false").value());
  EXPECT_FALSE(ParseSwitch("0").value());
  ExpectRefused(ParseSwitch, {"", "2", "maybe"});
}

}  // namespace
}  // namespace solvent::server
