package io.rocecm.host.doctor;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.window.MappedWindow;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.DmaRegion;
import io.rocecm.host.RoceSettings;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A real device, or a file in its place. */
final class MappedBoard implements Board {
    private final RoceSettings settings;
    private final DeviceChoice.Mapped place;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private @Nullable RegisterWindow window;
    private @Nullable DmaMemory memory;
    private boolean inUse;

    MappedBoard(RoceSettings settings, DeviceChoice.Mapped place) {
        this.settings = settings;
        this.place = place;
    }

    @Override
    public RegisterWindow window() throws IOException {
        if (window == null) {
            int size = settings.ernic().generation().windowSize();
            try {
                window = RegisterWindow.map(place.path(), place.offset(), size);
            } catch (MappedWindow.InUse locked) {
                inUse = true;
                window = RegisterWindow.mapReadOnly(place.path(), place.offset(), size);
            }
            closers.push(window::close);
        }
        return window;
    }

    @Override
    public boolean isInUse() {
        return inUse;
    }

    /** A file or a UIO map ends where the device does. In {@code /dev/mem}, a read beyond it may hang the bus. */
    @Override
    public RegisterWindow surroundings() throws IOException {
        if (place.path().toRealPath().equals(Path.of("/dev/mem"))) {
            return window();
        }
        RegisterWindow wide = RegisterWindow.mapReadOnly(place.path(), place.offset(), Generation.V4.windowSize());
        closers.push(wide::close);
        return wide;
    }

    @Override
    public @Nullable DmaMemory memory() throws IOException {
        DmaRegion dma = settings.ernic().dma();
        if (memory == null && dma != null) {
            memory = inUse
                    ? DmaMemory.mapReadOnly(dma.place().path(), dma.place().offset(), dma.size(), dma.busAddress())
                    : DmaMemory.map(dma.place().path(), dma.place().offset(), dma.size(), dma.busAddress());
            closers.push(memory::close);
        }
        return memory;
    }

    @Override
    public Transport qp1(Ernic driver) throws IOException {
        return driver.qp1(settings.route().newRouter());
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
