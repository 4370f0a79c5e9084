package io.rocecm.ernic.window;

import com.sun.jna.LastErrorException;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.RegisterWindow;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.locks.StampedLock;

/**
 * A shared mapping of a file or device. Accesses are plain ones between fences, because a volatile store may become an
 * exchange, which on a bus is a read and a write.
 */
public final class MappedWindow implements RegisterWindow {
    static final Path UIO_DEVICES = Path.of("/sys/class/uio");

    private final String name;
    private final String place;
    private final boolean writable;
    private final IntBuffer words;
    private final Runnable release;
    /** Shared by all accesses, so that a long copy keeps nobody waiting. Only unmapping takes it alone. */
    private final StampedLock mapping = new StampedLock();

    private boolean closed;

    private MappedWindow(String name, String place, boolean writable, IntBuffer words, Runnable release) {
        this.name = name;
        this.place = place;
        this.writable = writable;
        this.words = words;
        this.release = release;
    }

    /** Another driver has locked the range. */
    public static final class InUse extends IOException {
        private static final long serialVersionUID = 1;

        InUse(String message, Throwable cause) {
            super(message, cause);
        }
    }

    /**
     * The part of a file that a window covers.
     *
     * @param fromStart whether the mapping must begin at 0: to UIO, an offset is the number of a map
     */
    record Extent(long offset, int size, boolean fromStart) {
        static Extent of(Path file, long offset, int size, Path uioDevices) throws IOException {
            Path uioMap = uioDevices.resolve(file.getFileName() + "/maps/map0");
            boolean regular = Files.isRegularFile(file);
            boolean uio = !regular && Files.isDirectory(uioMap);
            long lead = uio ? number(uioMap.resolve("offset")) : 0;
            long length = uio ? number(uioMap.resolve("size")) - lead : regular ? Files.size(file) : Long.MAX_VALUE;
            // Touching a page past the end would be a bus error.
            if (length - offset < Integer.BYTES) {
                throw new IOException(
                        "%s has 0x%x bytes, so nothing is at offset 0x%x".formatted(file, length, offset));
            }
            return new Extent(lead + offset, (int) Math.min(size, length - offset) & -Integer.BYTES, uio);
        }

        private static long number(Path attribute) throws IOException {
            return Long.decode(Files.readString(attribute).strip());
        }
    }

    public static RegisterWindow open(Path path, long offset, int size, boolean writable) throws IOException {
        Checks.inRange("the size", size, Integer.BYTES, Integer.MAX_VALUE);
        if (offset < 0 || offset % Integer.BYTES != 0) {
            throw new IllegalArgumentException(
                    "the offset is 0x%x, but must be a multiple of 4 below 2^63".formatted(offset));
        }
        Path file = find(path);
        Extent extent = Extent.of(file, offset, size, UIO_DEVICES);
        String name = offset == 0 ? path.toString() : "%s@0x%x".formatted(path, offset);
        try {
            if (!Platform.isLinux()) {
                throw new IOException("cannot map " + name + ": devices can be mapped only on Linux");
            }
            return map(file, name, "%s@0x%x".formatted(file, offset), extent, writable);
        } catch (LinkageError e) {
            throw new IOException(
                    "cannot map " + name + ": JNA did not load; set jna.tmpdir to a directory that"
                            + " allows running code",
                    e);
        }
    }

    /** Follows links, and puts the usual failures in words. */
    static Path find(Path path) throws IOException {
        try {
            Path file = path.toRealPath();
            if (Files.isDirectory(file)) {
                throw new IOException(path + " is a directory; a PCI card's registers are in a file such as resource2");
            }
            return file;
        } catch (NoSuchFileException e) {
            throw new IOException(path + " does not exist", e);
        } catch (AccessDeniedException e) {
            throw new IOException(noPermission(path.toString()), e);
        }
    }

    static String noPermission(String name) {
        return "no permission to open " + name + ": run as root, or give this user access to it";
    }

    private static RegisterWindow map(Path file, String name, String place, Extent extent, boolean writable)
            throws IOException {
        int descriptor;
        try {
            descriptor = Libc.open(file.toString(), writable);
        } catch (LastErrorException e) {
            throw e.getErrorCode() == Libc.EACCES ? new IOException(noPermission(name), e) : failure(name, e);
        }
        long start = extent.fromStart ? 0 : extent.offset & -Libc.pageSize();
        long length = extent.offset - start + extent.size;
        try {
            if (writable) {
                Libc.lock(descriptor, extent.offset, extent.size);
            }
            Pointer address = Libc.map(descriptor, start, length, writable);
            IntBuffer words = address.getByteBuffer(extent.offset - start, extent.size)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asIntBuffer();
            return new MappedWindow(name, place, writable, words, () -> {
                Libc.unmap(address, length);
                Libc.close(descriptor);
            });
        } catch (LastErrorException e) {
            Libc.close(descriptor);
            throw failure(name, e);
        }
    }

    private static IOException failure(String name, LastErrorException cause) {
        String why = switch (cause.getErrorCode()) {
            case Libc.EAGAIN -> "it is in use: another driver, in this process or another, has locked that range";
            case Libc.EPERM ->
                "the kernel forbids it; this needs root, no lockdown (Secure Boot), and for /dev/mem a range"
                        + " that is neither system RAM nor claimed by a kernel driver";
            default -> Libc.describe(cause.getErrorCode());
        };
        String message = "cannot map " + name + ": " + why;
        return cause.getErrorCode() == Libc.EAGAIN ? new InUse(message, cause) : new IOException(message, cause);
    }

    @Override
    public int size() {
        return words.capacity() * Integer.BYTES;
    }

    @Override
    public int read(int offset) {
        long stamp = mapping.readLock();
        try {
            int value = words.get(wordIndex(offset));
            VarHandle.fullFence();
            return value;
        } finally {
            mapping.unlockRead(stamp);
        }
    }

    @Override
    public void write(int offset, int value) {
        if (!writable) {
            throw new IllegalStateException(name + " was opened for reading only");
        }
        long stamp = mapping.readLock();
        try {
            words.put(wordIndex(offset), value);
            VarHandle.fullFence();
        } finally {
            mapping.unlockRead(stamp);
        }
    }

    @Override
    public void close() {
        long stamp = mapping.writeLock();
        try {
            if (!closed) {
                closed = true;
                release.run();
            }
        } finally {
            mapping.unlockWrite(stamp);
        }
    }

    /** The file and the offset, in the same words however the file was named. */
    public String place() {
        return place;
    }

    @Override
    public String toString() {
        return name;
    }

    private int wordIndex(int offset) {
        if (closed) {
            throw new IllegalStateException(name + " is closed");
        }
        return SparseWindow.wordIndex(offset, size());
    }
}
