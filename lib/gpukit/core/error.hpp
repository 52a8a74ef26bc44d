// The errors that gpukit throws.
#pragma once

#include <stdexcept>

namespace gpukit {

/// An operation could not be done. The message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A flag, config or report is at fault. The message names the place, the value and what would be
/// accepted.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace gpukit
