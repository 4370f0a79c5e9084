package io.rocecm.ernic;

import io.rocecm.api.DeviceOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.device.Choices;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Layout;
import io.rocecm.ernic.map.Field;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One connection's choices on an ERNIC, for {@link io.rocecm.api.ConnectionOptions.Builder#deviceOptions}. Immutable.
 *
 * <p>What is chosen here is always written. What is left open gets its default if the driver has DMA memory, and
 * otherwise keeps what the queue pair's owner has put in the register.
 */
public final class ErnicOptions implements DeviceOptions {
    static final ErnicOptions NONE = builder().build();

    final Choices choices;

    private ErnicOptions(Choices choices) {
        this.choices = choices;
    }

    public static Builder builder() {
        return new Builder();
    }

    static int domain(int number) {
        return Checks.inRange("the protection domain", number, 0, 0xFF_FFFF);
    }

    static int depth(String name, int depth) {
        return powerOfTwo(name, depth, 2, 1 << 15);
    }

    private static int powerOfTwo(String name, int value, int min, int max) {
        if (value < min || value > max || Integer.bitCount(value) != 1) {
            throw new IllegalArgumentException(
                    name + " is " + value + ", but must be a power of two from " + min + " to " + max);
        }
        return value;
    }

    private static long aligned(String name, long address, int alignment) {
        if (address % alignment != 0) {
            throw new IllegalArgumentException(
                    "%s is at 0x%x, but must be at a multiple of %s".formatted(name, address, alignment));
        }
        return address;
    }

    /** The application's own work on a queue pair. It may block, and is interrupted when its time is up. */
    @FunctionalInterface
    public interface Step {
        void run(QueuePair queuePair) throws Exception;
    }

    /** Each setter throws {@link IllegalArgumentException} for a value outside its range. Not thread-safe. */
    public static final class Builder {
        private @Nullable Integer qpn;
        private @Nullable Long receiveQueue;
        private @Nullable Long sendQueue;
        private @Nullable Long completionQueue;
        private @Nullable Long receiveDoorbell;
        private @Nullable Long completionDoorbell;
        private @Nullable Integer sendDepth;
        private @Nullable Integer receiveDepth;
        private @Nullable Integer slotBytes;
        private @Nullable Integer protectionDomain;
        private @Nullable Boolean hardwareHandshake;
        private int rnrTimer = 16;
        private @Nullable Step beforeEnable;
        private @Nullable Step beforeTeardown;
        private Duration stepTimeout = Duration.ofSeconds(2);

        private Builder() {}

        /** This queue pair and no other. It must be one of {@link Ernic.Builder#qpns}. */
        public Builder qpn(int number) {
            qpn = Checks.inRange("the QPN", number, 2, Generation.V4.maxQpn());
            return this;
        }

        /** The bus address of the receive ring, a multiple of 256. The driver does not touch that memory. */
        public Builder receiveQueue(long address) {
            receiveQueue = aligned("the receive queue", address, DmaAllocator.ALIGNMENT);
            return this;
        }

        /** The bus address of the send ring, a multiple of 32. */
        public Builder sendQueue(long address) {
            sendQueue = aligned("the send queue", address, 32);
            return this;
        }

        /** The bus address of the completion ring, a multiple of 32. */
        public Builder completionQueue(long address) {
            completionQueue = aligned("the completion queue", address, 32);
            return this;
        }

        /** The bus addresses of the two words in which the device stores its indices. Zero them before each use. */
        public Builder doorbells(long receive, long completion) {
            receiveDoorbell = aligned("the receive doorbell", receive, Integer.BYTES);
            completionDoorbell = aligned("the completion doorbell", completion, Integer.BYTES);
            return this;
        }

        /** The entries of the send and the completion ring: a power of two, default 128. */
        public Builder sendDepth(int entries) {
            sendDepth = depth("the send depth", entries);
            return this;
        }

        /** The slots of the receive ring: a power of two, default 64. */
        public Builder receiveDepth(int slots) {
            receiveDepth = depth("the receive depth", slots);
            return this;
        }

        /** The size of one receive slot, and so of the longest SEND: a power of two from 256, default 512. */
        public Builder slotBytes(int bytes) {
            slotBytes = powerOfTwo("the slot size", bytes, Field.UNIT_BYTES, 1 << 23);
            return this;
        }

        /** The peer reaches only the memory regions with this number. Default 1. */
        public Builder protectionDomain(int number) {
            protectionDomain = domain(number);
            return this;
        }

        /** Whether gateware rings the doorbells through the IP's handshake ports. Default false. */
        public Builder hardwareHandshake(boolean on) {
            hardwareHandshake = on;
            return this;
        }

        /** InfiniBand's code for how long the peer waits when our receive ring is full. Default 16, or 2.56 ms. */
        public Builder rnrTimer(int code) {
            rnrTimer = Checks.inRange("the RNR timer code", code, 0, 31);
            return this;
        }

        /** Runs when all but QPCONF has been written. If it fails or is late, the connection fails. */
        public Builder beforeEnable(Step step) {
            beforeEnable = Objects.requireNonNull(step, "step");
            return this;
        }

        /**
         * Runs before a programmed queue pair is torn down, even if it was never enabled. If it fails or is late, there
         * is a warning and the teardown goes ahead.
         */
        public Builder beforeTeardown(Step step) {
            beforeTeardown = Objects.requireNonNull(step, "step");
            return this;
        }

        /** The time that each step may take: at most 8 s, default 2 s. */
        public Builder stepTimeout(Duration limit) {
            stepTimeout = Checks.positive("stepTimeout", limit, Duration.ofSeconds(8));
            return this;
        }

        public ErnicOptions build() {
            Layout rings = new Layout(
                    receiveQueue,
                    sendQueue,
                    completionQueue,
                    receiveDoorbell,
                    completionDoorbell,
                    sendDepth,
                    receiveDepth,
                    slotBytes);
            return new ErnicOptions(new Choices(
                    qpn,
                    rings,
                    protectionDomain,
                    hardwareHandshake,
                    rnrTimer,
                    beforeEnable,
                    beforeTeardown,
                    stepTimeout));
        }
    }
}
