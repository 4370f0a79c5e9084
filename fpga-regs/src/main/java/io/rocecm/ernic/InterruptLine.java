package io.rocecm.ernic;

import io.rocecm.ernic.window.UioLine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The device's one interrupt, which masks itself each time that it fires. Thread-safe. */
public interface InterruptLine extends AutoCloseable {
    /**
     * The interrupt of {@code /dev/uioN}.
     *
     * @throws IOException with a message of one line
     */
    static InterruptLine uio(Path device) throws IOException {
        return UioLine.open(device);
    }

    /** Called once; the line starts masked. Both callbacks may run on any thread, and do not block. */
    void start(Runnable onInterrupt, Consumer<IOException> onFailure);

    /** Lets the line fire once more: at once, if a cause is still set. It does not block. */
    void unmask();

    @Override
    default void close() {}
}
