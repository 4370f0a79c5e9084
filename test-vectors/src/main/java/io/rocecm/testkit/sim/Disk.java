package io.rocecm.testkit.sim;

import io.rocecm.transport.journal.Store;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A host's journal file. It outlives the processes that write it, but a power cut loses what was not synced. */
final class Disk implements Store {
    private final World world;
    private byte[] bytes = new byte[0];
    private int length;
    private int synced;
    private @Nullable Runnable killDuringWrite;
    private boolean hasFailed;

    Disk(World world) {
        this.world = world;
    }

    /** The next append stops at any byte, and its process ends. Null takes that back. */
    void tearNextAppend(@Nullable Runnable kill) {
        killDuringWrite = kill;
    }

    void cutPower() {
        length = world.random.nextInt(synced, length + 1);
    }

    /** Whether a write has failed since the journal was opened. */
    boolean hasFailed() {
        return hasFailed;
    }

    @Override
    public String name() {
        return "on a simulated disk";
    }

    @Override
    public InputStream read() {
        hasFailed = false;
        return new ByteArrayInputStream(bytes, 0, length);
    }

    @Override
    public void append(byte[] more) {
        Runnable kill = killDuringWrite;
        boolean full = kill == null && world.strikes(Fault.FULL_DISK);
        int written =
                full || kill != null ? world.random.nextInt(more.length + 1) : world.sabotage.journalBytes(more.length);
        if (length + written > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + written));
        }
        System.arraycopy(more, 0, bytes, length, written);
        length += written;
        if (kill != null) {
            world.count("fault.torn-write", 1);
            kill.run();
        } else if (full) {
            hasFailed = true;
            throw new InjectedFailure();
        }
    }

    @Override
    public void replace(byte[] all) {
        bytes = all.clone();
        length = all.length;
        synced = length;
    }

    @Override
    public void close() {}
}
