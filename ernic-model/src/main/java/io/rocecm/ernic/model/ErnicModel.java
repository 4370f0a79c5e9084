package io.rocecm.ernic.model;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.internal.RegisterMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An ERNIC in software, which knows its driver only through registers and memory. It follows the product guide and the
 * vendor's drivers, and has not been compared with silicon. Thread-safe.
 */
public final class ErnicModel {
    private final Chip chip;
    private final RegisterFile registers;

    private ErnicModel(Chip chip) {
        this.chip = chip;
        registers = new RegisterFile(chip);
    }

    /** The largest build of this generation, with DMA memory of its own. */
    public static ErnicModel create(Generation generation) {
        return builder(generation).build();
    }

    public static Builder builder(Generation generation) {
        return new Builder(requireNonNull(generation, "generation"));
    }

    /** The device as a driver sees it. Closing this does nothing, so the device outlives its drivers. */
    public RegisterWindow registers() {
        return registers;
    }

    public DmaMemory dma() {
        return chip.memory;
    }

    /** The first 100 things that drivers did which hardware would ignore or punish, each in one line. */
    public List<String> mistakes() {
        synchronized (chip) {
            return chip.mistakes();
        }
    }

    /** Makes a queue pair fatal, with this code in the fatal-error queue. */
    public void failQueuePair(int qpn, int code) {
        Checks.inRange("the code", code, 0, 0xFFFF);
        synchronized (chip) {
            chip.fail(checked(qpn), code);
        }
    }

    /** A stalled queue pair takes nothing from its send ring and never reports that it has drained. */
    public void stall(int qpn, boolean stalled) {
        synchronized (chip) {
            chip.stalled.set(checked(qpn), stalled);
        }
    }

    /** From now on all registers read as ones and nothing moves, as when a card has left its bus. */
    public void die() {
        synchronized (chip) {
            chip.dead = true;
        }
    }

    private int checked(int qpn) {
        return Checks.inRange("the QPN", qpn, 1, chip.lastQpn);
    }

    /** The choices that are made when the IP is built. Not thread-safe. */
    public static final class Builder {
        private static final int MEMORY_BYTES = 256 << 20;
        private static final long MEMORY_ADDRESS = 0x1000_0000;

        private final Generation generation;
        private RegisterMap map;
        private int lastQpn;
        private @Nullable DmaMemory memory;

        private Builder(Generation generation) {
            this.generation = generation;
            map = new RegisterMap(generation);
            lastQpn = generation.maxQpn();
        }

        /** How many queue pairs there are, QP1 included. The registers of any others read as zero. */
        public Builder queuePairs(int count) {
            lastQpn = Checks.inRange("the number of queue pairs", count, 2, generation.maxQpn());
            return this;
        }

        /** By default 256 MiB at bus address 0x10000000, which take room only where they are written. */
        public Builder dma(DmaMemory value) {
            memory = requireNonNull(value, "memory");
            return this;
        }

        /** As {@link io.rocecm.ernic.Ernic.Builder#globalBase}. */
        public Builder globalBase(int offset) {
            map = new RegisterMap(generation, offset);
            return this;
        }

        public ErnicModel build() {
            DmaMemory dma = memory == null ? DmaMemory.inMemory(MEMORY_BYTES, MEMORY_ADDRESS) : memory;
            return new ErnicModel(new Chip(map, lastQpn, dma));
        }
    }
}
