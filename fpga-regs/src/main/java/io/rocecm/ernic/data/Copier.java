package io.rocecm.ernic.data;

import io.rocecm.ernic.DmaMemory;
import java.util.Arrays;
import java.util.concurrent.locks.StampedLock;

/**
 * Makes the copies that may be long, in small steps, so that closing the driver waits for one step at most. Any number of
 * threads may copy at once. After {@link #close} each throws {@link IllegalStateException}.
 */
final class Copier {
    private static final int STEP_BYTES = 4096;

    private interface Step {
        void take(int offset, int length);
    }

    private final DmaMemory memory;
    private final StampedLock access = new StampedLock();
    private boolean closed;

    Copier(DmaMemory memory) {
        this.memory = memory;
    }

    byte[] read(long address, int total) {
        byte[] bytes = new byte[total];
        inSteps(
                total,
                (offset, length) -> System.arraycopy(memory.read(address + offset, length), 0, bytes, offset, length));
        return bytes;
    }

    void write(long address, byte[] bytes) {
        inSteps(
                bytes.length,
                (offset, length) -> memory.write(address + offset, Arrays.copyOfRange(bytes, offset, offset + length)));
    }

    /** Up to the end of the last word. */
    void zero(long address, int total) {
        inSteps(total, (offset, length) -> {
            for (int done = 0; done < length; done += Integer.BYTES) {
                memory.writeWord(address + offset + done, 0);
            }
        });
    }

    /** Once this returns, no copy touches the memory. */
    void close() {
        long stamp = access.writeLock();
        closed = true;
        access.unlockWrite(stamp);
    }

    private void inSteps(int total, Step step) {
        for (long offset = 0; offset < total; offset += STEP_BYTES) {
            long stamp = access.readLock();
            try {
                if (closed) {
                    throw new IllegalStateException("the device is closed");
                }
                step.take((int) offset, (int) Math.min(STEP_BYTES, total - offset));
            } finally {
                access.unlockRead(stamp);
            }
        }
    }
}
