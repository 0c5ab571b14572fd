#ifndef TRIMREG_RUNTIME_BUFFER_H
#define TRIMREG_RUNTIME_BUFFER_H

#include <cstddef>
#include <memory>

namespace trimreg {

// Uninitialised doubles, aligned for the widest vector.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size);

  double* data() { return data_; }
  [[nodiscard]] const double* data() const { return data_; }
  // The same memory, for a buffer that is to hold integers only.
  template <class Integer>
  Integer* as() {
    return reinterpret_cast<Integer*>(data_);
  }
  double& operator[](std::size_t i) { return data_[i]; }
  double operator[](std::size_t i) const { return data_[i]; }

 private:
  struct Release {
    void operator()(void* memory) const { ::operator delete(memory); }
  };

  std::unique_ptr<void, Release> memory_;
  double* data_ = nullptr;
};

}  // namespace trimreg

#endif
