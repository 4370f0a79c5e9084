package io.rocecm.ernic.window;

import com.sun.jna.Function;
import com.sun.jna.LastErrorException;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;

/**
 * The Linux calls that the JDK lacks: its own {@code map} fails on character devices, and its locks vanish when any
 * descriptor of the file is closed. A failure is a {@link LastErrorException}. The numbers hold on x86, Arm and RISC-V.
 */
final class Libc {
    static final int EPERM = 1;
    static final int EAGAIN = 11;
    static final int EACCES = 13;

    private static final int O_RDWR = 2;
    private static final int O_NONBLOCK = 0x800;
    private static final int O_CLOEXEC = 0x8_0000;
    private static final int O_SYNC = 0x10_1000;
    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    private static final int MAP_SHARED = 1;
    private static final int F_OFD_SETLK = 37;
    private static final short F_WRLCK = 1;

    private static final NativeLibrary C = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);

    /** A 32-bit board needs these variants to reach physical addresses from 2 GiB up. */
    private static final String LARGE = Platform.is64Bit() ? "" : "64";

    private Libc() {}

    static int open(String path, boolean writable) {
        return call("open" + LARGE, path, (writable ? O_RDWR : 0) | O_SYNC | O_CLOEXEC | O_NONBLOCK, 0);
    }

    /** Holds until the descriptor is closed and unmapped, or the process dies. */
    static void lock(int descriptor, long offset, long length) {
        try (Memory flock = new Memory(32)) {
            flock.clear();
            flock.setShort(0, F_WRLCK);
            flock.setLong(8, offset);
            flock.setLong(16, length);
            call("fcntl" + LARGE, descriptor, F_OFD_SETLK, flock);
        }
    }

    static Pointer map(int descriptor, long offset, long length, boolean writable) {
        int protection = writable ? PROT_READ | PROT_WRITE : PROT_READ;
        Object[] arguments = {new NativeLong(0), new NativeLong(length), protection, MAP_SHARED, descriptor, offset};
        return function("mmap" + LARGE).invokePointer(arguments);
    }

    static void unmap(Pointer address, long length) {
        call("munmap", address, new NativeLong(length));
    }

    static void close(int descriptor) {
        call("close", descriptor);
    }

    static int pageSize() {
        return C.getFunction("getpagesize").invokeInt(new Object[0]);
    }

    static String describe(int errno) {
        return C.getFunction("strerror").invokeString(new Object[] {errno}, false);
    }

    private static int call(String name, Object... arguments) {
        return function(name).invokeInt(arguments);
    }

    private static Function function(String name) {
        return C.getFunction(name, Function.THROW_LAST_ERROR);
    }
}
