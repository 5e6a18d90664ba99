#include "client/cli/files/atomic_write.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

namespace solvent::cli {

absl::Status WriteAtomically(const std::string& path, std::string_view contents,
                             std::span<const std::byte> more) {
  const auto failure = [&path] {
    const int error = errno;
    return absl::ErrnoToStatus(error, "cannot write " + path);
  };
  std::error_code unresolved;
  std::filesystem::path target = std::filesystem::canonical(path, unresolved);
  if (unresolved) target = path;

  // Beside the target, because a rename is atomic only within a file system.
  const std::filesystem::path temporary =
      target.parent_path() /
      absl::StrCat(".solvent-", absl::Hex(std::random_device()()));
  std::FILE* const file = std::fopen(temporary.c_str(), "wx");
  if (file == nullptr) return failure();
  const absl::Cleanup close = [file] { std::fclose(file); };
  absl::Cleanup discard = [&temporary] { std::remove(temporary.c_str()); };

  // Some file systems have no permissions to keep, so this may fail.
  if (struct stat old; stat(target.c_str(), &old) == 0) {
    fchmod(fileno(file), old.st_mode & ACCESSPERMS);
  }
  const auto write = [file](const auto& bytes) {
    return bytes.empty() ||
           std::fwrite(bytes.data(), bytes.size(), 1, file) == 1;
  };
  if (!write(contents) || !write(more) || std::fflush(file) != 0 ||
      fsync(fileno(file)) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    return failure();
  }
  std::move(discard).Cancel();
  return absl::OkStatus();
}

}  // namespace solvent::cli
