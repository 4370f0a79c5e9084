package io.rocecm.host.doctor;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.transport.Transport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The device under examination. What it opens stays open until it is closed. */
interface Board extends AutoCloseable {
    /** Opens it at the first call. */
    RegisterWindow window() throws IOException;

    /** As {@link #window}; null if rocecm is to share the device with its owner. */
    @Nullable
    DmaMemory memory() throws IOException;

    /** Whether another driver has the window, which then can only be read. */
    default boolean isInUse() {
        return false;
    }

    /** The window and as much behind it as is safe to read, in which to look for the device if it is not in its place. */
    default RegisterWindow surroundings() throws IOException {
        return window();
    }

    /** The device's QP1, on its network. */
    Transport qp1(Ernic driver) throws IOException;

    @Override
    void close();
}
