// The life of a RemoteArray, seen from a fake server.

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "solvent/client.h"
#include "tests/client/fake_server.h"
#include "tests/client/support.h"

namespace solvent {
namespace {

using ::absl::StatusCode;
using ::testing::DoDefault;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

class LeasesTest : public testing::Test {
 protected:
  // Waits until the array has been renewed a few more times.
  bool IsRenewed(const std::string& handle) {
    const int before = server_.record().renewals[handle];
    return Eventually(
        [&] { return server_.record().renewals[handle] >= before + 3; });
  }

  const Array x_ = RandomArray({3, kMiB / 8 + 1});
  testing::NiceMock<FakeServer> server_;
  std::optional<Client> client_ = Client::Connect(server_.address()).value();
};

TEST_F(LeasesTest, ASmallUploadIsOneCallWhoseRetryHasTheSameKey) {
  std::vector<std::string> keys;
  EXPECT_CALL(server_, CreateArray).Times(0);
  EXPECT_CALL(server_, Run)
      .Times(3)
      .WillRepeatedly([&](auto* context, auto* request, auto* response) {
        keys.push_back(request->idempotency_key());
        if (keys.size() == 1)
          return Refuse(grpc::UNAVAILABLE, "QUEUE_FULL")(context);
        v1::ResidentArray& array =
            (*response->mutable_kept())[request->keep(0)];
        array.set_handle(keys.back());
        array.set_dtype(v1::DTYPE_FLOAT64);
        array.set_device(request->job().device());
        array.set_lease_seconds(600);
        return grpc::Status::OK;
      });
  const double one[] = {1};
  EXPECT_EQ(client_->Upload(one, {.device = "cpu:1"}).value().device(),
            "cpu:1");
  EXPECT_TRUE(client_->UploadAsync(one).Get().ok());
  EXPECT_GE(keys[0].size(), 16);
  EXPECT_EQ(keys[1], keys[0]);
  EXPECT_NE(keys[2], keys[0]);
}

TEST_F(LeasesTest, RefusedStripesAreMovedAgain) {
  const auto full = Refuse(grpc::UNAVAILABLE, "QUEUE_FULL");
  EXPECT_CALL(server_, WriteArray).WillOnce(full).WillRepeatedly(DoDefault());
  EXPECT_CALL(server_, ReadArray).WillOnce(full).WillRepeatedly(DoDefault());
  EXPECT_CALL(server_, SealArray).Times(1);
  const RemoteArray remote = client_->Upload(x_).value();
  EXPECT_TRUE(SameBits(client_->Download(remote).value(), x_));
}

TEST_F(LeasesTest, TheLastCopyReleasesTheArray) {
  std::optional<RemoteArray> original = client_->Upload(x_).value();
  RemoteArray copy = *original;
  original.reset();
  EXPECT_TRUE(IsRenewed("fake-1"));
  EXPECT_THAT(server_.record().releases, IsEmpty());

  copy = client_->Upload(x_).value();
  EXPECT_TRUE(Eventually([&] { return !server_.record().releases.empty(); }));
  const int renewals = server_.record().renewals["fake-1"];
  EXPECT_TRUE(IsRenewed("fake-2"));
  EXPECT_EQ(server_.record().renewals["fake-1"], renewals);
  EXPECT_THAT(server_.record().releases, ElementsAre(Pair("fake-1", 1)));
  EXPECT_EQ(server_.record().keys.size(), 2);
}

TEST_F(LeasesTest, ReleaseEndsEveryCopyOnce) {
  RemoteArray remote = client_->Upload(x_).value();
  RemoteArray copy = remote;
  remote.Release();
  remote.Release();
  EXPECT_EQ(client_->Download(copy).status().code(), StatusCode::kNotFound);
  EXPECT_EQ(client_->Reduce(ReduceOp::kSum, copy).status().code(),
            StatusCode::kNotFound);
  copy.Release();
  EXPECT_EQ(copy.shape(), x_.shape());
  EXPECT_TRUE(Eventually([&] { return server_.record().arrays.empty(); }));
  // The thread that renews this one has by then sent every release.
  const RemoteArray later = client_->Upload(x_).value();
  EXPECT_TRUE(IsRenewed("fake-2"));
  EXPECT_THAT(server_.record().releases, ElementsAre(Pair("fake-1", 1)));
}

TEST_F(LeasesTest, ACallInFlightKeepsAReleasedArray) {
  EXPECT_CALL(server_, Run).Times(testing::AtMost(1)).WillRepeatedly(kHang);
  RemoteArray remote = client_->Upload(x_).value();
  Future<ReduceResult> future = client_->ReduceAsync(ReduceOp::kSum, remote);
  remote.Release();
  EXPECT_TRUE(IsRenewed("fake-1"));
  EXPECT_THAT(server_.record().releases, IsEmpty());

  future.Cancel();
  EXPECT_TRUE(Eventually([&] { return server_.record().arrays.empty(); }));
}

TEST_F(LeasesTest, AnArrayIsRenewedWhileItIsUploaded) {
  EXPECT_CALL(server_, WriteArray)
      .WillOnce([this](auto* context, auto* reader, auto* response) {
        EXPECT_TRUE(IsRenewed("fake-1"));
        return server_.Write(context, reader, response);
      })
      .WillRepeatedly(DoDefault());
  EXPECT_TRUE(client_->Upload(x_).ok());
}

TEST_F(LeasesTest, AFailedUploadIsReleased) {
  EXPECT_CALL(server_, WriteArray)
      .WillOnce(Refuse(grpc::INTERNAL, "DEVICE_FAULT"))
      .WillRepeatedly(DoDefault());
  EXPECT_CALL(server_, SealArray).Times(0);
  EXPECT_EQ(ErrorReason(client_->Upload(x_).status()), "DEVICE_FAULT");
  EXPECT_TRUE(Eventually([&] { return server_.record().arrays.empty(); }));
}

TEST_F(LeasesTest, AnUploadCancelledBeforeItHasItsHandleIsReleased) {
  std::atomic<bool> arrived = false;
  std::string key;
  EXPECT_CALL(server_, CreateArray)
      .WillOnce([&](ServerContext* context, const auto* request, auto*) {
        key = request->idempotency_key();
        arrived = true;
        return kHang(context);
      })
      .WillOnce(DoDefault());
  Future<RemoteArray> upload = client_->UploadAsync(x_);
  ASSERT_TRUE(Eventually([&] { return arrived.load(); }));
  upload.Cancel();
  EXPECT_EQ(upload.Get().status().code(), StatusCode::kCancelled);
  EXPECT_TRUE(Eventually([&] { return !server_.record().releases.empty(); }));
  EXPECT_THAT(server_.record().keys, ElementsAre(key));
}

TEST_F(LeasesTest, AShortDownloadIsAnError) {
  const RemoteArray remote = client_->Upload(x_).value();
  ON_CALL(server_, ReadArray).WillByDefault(testing::Return(grpc::Status::OK));
  EXPECT_EQ(client_->Download(remote).status().code(), StatusCode::kInternal);
}

TEST_F(LeasesTest, TheClientReleasesWhatIsLeftAndAnArrayOutlivesIt) {
  RemoteArray remote = client_->Upload(x_).value();
  client_.reset();
  EXPECT_THAT(server_.record().releases, ElementsAre(Pair("fake-1", 1)));
  EXPECT_EQ(remote.device(), "cpu:1");
  remote.Release();
}

TEST_F(LeasesTest, NeitherDroppingNorClosingNeedsAnAnswer) {
  std::atomic<int> asked = 0;
  ON_CALL(server_, ReleaseArrays)
      .WillByDefault([&](auto* context, auto*, auto*) {
        ++asked;
        return kHang(context);
      });
  const RemoteArray left = client_->Upload(x_).value();
  EXPECT_TRUE(client_->Upload(x_).ok());
  EXPECT_TRUE(Eventually([&] { return asked > 0; }));
  client_.reset();
  server_.Stop();
  EXPECT_GE(asked, 2);
}

}  // namespace
}  // namespace solvent
