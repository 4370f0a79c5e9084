package io.rocecm.ernic.window;

import io.rocecm.api.internal.Callbacks;
import io.rocecm.ernic.InterruptLine;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ByteChannel;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** UIO's protocol, on a thread of its own: writing a 1 unmasks, and reading a count waits for the interrupt. */
public final class UioLine implements InterruptLine {
    /** PCI's command register, and its bit that masks the interrupt. QEMU misses a write to that bit's byte alone. */
    private static final int PCI_COMMAND = 4;

    private static final int INTX_DISABLE = 0x0400;

    private final ByteChannel device;
    /** For uio_pci_generic, which refuses the write, and is unmasked in the card's configuration space. */
    private final @Nullable Path pciConfiguration;

    private final Semaphore unmasked = new Semaphore(0);

    UioLine(ByteChannel device, @Nullable Path pciConfiguration) {
        this.pciConfiguration = pciConfiguration;
        this.device = device;
    }

    public static UioLine open(Path path) throws IOException {
        Path file = MappedWindow.find(path);
        // Any other file would be damaged by the write that unmasks.
        if (!String.valueOf(file.getFileName()).matches("uio\\d+")) {
            throw new IOException(path + " has no interrupt: only a device such as /dev/uio0 does");
        }
        Path sysfs = MappedWindow.UIO_DEVICES.resolve(String.valueOf(file.getFileName()));
        Path name = sysfs.resolve("name");
        boolean pci = Files.exists(name) && Files.readString(name).strip().equals("uio_pci_generic");
        try {
            return new UioLine(
                    FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE),
                    pci ? sysfs.resolve("device/config") : null);
        } catch (AccessDeniedException e) {
            throw new IOException(MappedWindow.noPermission(path.toString()), e);
        }
    }

    @Override
    public void start(Runnable onInterrupt, Consumer<IOException> onFailure) {
        Thread thread = new Thread(() -> serve(onInterrupt, onFailure), "rocecm-uio");
        thread.setDaemon(true);
        thread.start();
    }

    private void serve(Runnable onInterrupt, Consumer<IOException> onFailure) {
        ByteBuffer word = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder());
        try {
            while (true) {
                unmasked.acquireUninterruptibly();
                if (pciConfiguration == null) {
                    device.write(word.clear().putInt(0, 1));
                } else {
                    unmaskPci(pciConfiguration);
                }
                if (device.read(word.clear()) < 0) {
                    throw new EOFException("the device is gone");
                }
                onInterrupt.run();
            }
        } catch (IOException e) {
            if (device.isOpen()) {
                onFailure.accept(e);
            }
        }
    }

    private static void unmaskPci(Path configuration) throws IOException {
        try (FileChannel space = FileChannel.open(configuration, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer command = ByteBuffer.allocate(Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            space.read(command, PCI_COMMAND);
            space.write(command.clear().putShort(0, (short) (command.getShort(0) & ~INTX_DISABLE)), PCI_COMMAND);
        }
    }

    @Override
    public void unmask() {
        unmasked.release();
    }

    @Override
    public void close() {
        try {
            device.close();
        } catch (IOException e) {
            Callbacks.report("the UIO device did not close", e);
        }
        // The thread ends at its next use of the device.
        unmasked.release();
    }
}
