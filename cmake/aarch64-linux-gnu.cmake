# A toolchain file for building on Debian for 64-bit Arm, and testing under QEMU. docs/install.md lists the packages.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

# The arm64 packages put their libraries where the loader looks, so neither a sysroot nor QEMU's -L is needed.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
