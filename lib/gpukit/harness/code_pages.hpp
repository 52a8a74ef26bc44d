// Gives a process pages of its own for its code.
#pragma once

namespace gpukit {

/// Every process of an executable shares the pages that cache the file, and where those lie in
/// physical memory can move a loop's speed by several percent. A copy lies elsewhere in each
/// process, which turns that bias into noise. Shared libraries are not copied.
///
/// Returns false, and changes nothing, before Linux 5.14 or where code may not be writable.
bool copy_code_pages();

}  // namespace gpukit
