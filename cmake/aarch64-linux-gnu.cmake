# The toolchain of `./dev test-arm`, which builds for 64-bit Arm on Debian for x86-64, and tests under QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

# Debian's arm64 packages of utf8proc and the C and C++ runtimes are unpacked here.
set(arm64_root ${CMAKE_BINARY_DIR}/arm64)
set(CMAKE_LIBRARY_PATH ${arm64_root}/usr/lib/aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${arm64_root})

# The other dependencies are headers alone, so the building machine's packages serve.
set(CMAKE_PREFIX_PATH /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake)
