package io.rocecm.ernic.model;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Slots;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An ERNIC in software, which knows its driver only through registers and memory. It follows the product guide and the
 * vendor's drivers, and has not been compared with silicon. Thread-safe.
 */
public final class ErnicModel {
    private final Chip chip;
    private final RegisterFile registers;
    private final EthernetPort port;

    private ErnicModel(Chip chip) {
        this.chip = chip;
        port = new EthernetPort(chip);
        registers = new RegisterFile(chip, port);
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
        return chip.memory instanceof Bus bus ? bus.memories().get(0) : chip.memory;
    }

    public InterruptLine interrupts() {
        return chip.interrupt;
    }

    /**
     * Plugs the Ethernet port into a wire, on which the model binds the addresses in its registers and takes all frames,
     * QP1's too. It owns the wire until {@link #unplug}.
     *
     * @return the wire's own addresses and routes, for {@link io.rocecm.ernic.Ernic#qp1(Router,
     *     io.rocecm.transport.Loop)} on the wire's loop
     */
    public Router plugInto(Transport wire) {
        synchronized (chip) {
            port.plugInto(wire, true);
        }
        return new WireRouter(wire);
    }

    /**
     * Plugs the port into a wire that it shares with the host, as on a RecoNIC card: QP1's packets, which are the CM's, go
     * to the host, and all others to the model.
     *
     * @return the host's side, for the endpoint; closing it closes the wire
     */
    public Transport share(Transport wire) {
        synchronized (chip) {
            port.plugInto(wire, false);
        }
        return new HostSide(wire, port, this::unplug);
    }

    /** Closes the wire, if there is one. Close the endpoint first, so that its last frames get out. */
    public void unplug() {
        Transport wire;
        synchronized (chip) {
            wire = port.unplug();
        }
        if (wire != null) {
            wire.close();
        }
    }

    /** How many incoming frames were dropped for each reason, such as {@code bad-icrc}. Hardware keeps only the sum. */
    public SortedMap<String, Long> drops() {
        synchronized (chip) {
            return port.drops();
        }
    }

    /** The first 100 things that drivers did which hardware would ignore or punish, each in one line. */
    public List<String> mistakes() {
        synchronized (chip) {
            return chip.mistakes();
        }
    }

    /** Why queue pairs became fatal, the first 100 times, each in one line. Hardware keeps at most a code. */
    public List<String> fatalErrors() {
        synchronized (chip) {
            return chip.fatalErrors();
        }
    }

    /** Makes a queue pair fatal, with this code in the fatal-error queue. */
    public void failQueuePair(int qpn, int code) {
        Checks.inRange("the code", code, 0, 0xFFFF);
        synchronized (chip) {
            chip.fail(checked(qpn), OptionalInt.of(code), "it was told to fail");
            port.engine(qpn).doorbell(chip.registers.at(qpn));
        }
    }

    /** A stalled queue pair takes nothing from its send ring and never reports that it has drained. */
    public void stall(int qpn, boolean stalled) {
        synchronized (chip) {
            chip.stalled.set(checked(qpn), stalled);
            port.engine(qpn).doorbell(chip.registers.at(qpn));
        }
    }

    /** Makes QP1's next sends complete with an error, and not go out. */
    public void failQp1Sends(int count) {
        Checks.inRange("the count", count, 0, Integer.MAX_VALUE);
        synchronized (chip) {
            port.qp1.failNext(count);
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
        private int regions;
        private final List<DmaMemory> furtherMemory = new ArrayList<>();
        private @Nullable DmaMemory memory;
        private SlotFormat slotFormat;
        private boolean qp1Completions;
        private boolean fillsEverySlot;
        private boolean wrapsToZero;
        private boolean anyLength;

        private Builder(Generation generation) {
            this.generation = generation;
            map = new RegisterMap(generation);
            lastQpn = generation.maxQpn();
            regions = map.regions();
            slotFormat = Slots.usualFormat(generation);
            qp1Completions = generation != Generation.V1;
            anyLength = generation == Generation.V1;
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

        /** Further memory on the device's bus, for {@link io.rocecm.ernic.Ernic#registerAt}. Each call adds one. */
        public Builder alsoReaches(DmaMemory value) {
            furtherMemory.add(requireNonNull(value, "memory"));
            return this;
        }

        /** The entries of the memory-region table. The registers of any others read as zero. */
        public Builder regions(int entries) {
            regions = Checks.inRange("the number of regions", entries, 1, generation.maxQpn() + 1);
            return this;
        }

        /** As {@link io.rocecm.ernic.Ernic.Builder#globalBase}. */
        public Builder globalBase(int offset) {
            map = new RegisterMap(generation, offset);
            return this;
        }

        /** What QP1's receive slots hold. By default what the generation's driver expects. */
        public Builder slotFormat(SlotFormat format) {
            slotFormat = requireNonNull(format, "format");
            return this;
        }

        /** Whether QP1's CQHEAD moves. By default not on V1, where a driver cannot count on it. */
        public Builder qp1Completions(boolean counted) {
            qp1Completions = counted;
            return this;
        }

        /** Whether a receive ring fills its last free slot too. What hardware does is not known; default false. */
        public Builder fillsEverySlot(boolean fills) {
            fillsEverySlot = fills;
            return this;
        }

        /** Whether the device's indices read 0 after the last slot, and not the depth, which is inferred. Default false. */
        public Builder wrapsToZero(boolean zero) {
            wrapsToZero = zero;
            return this;
        }

        /**
         * Whether RDMA may have any length and address. By default V3 and V4 keep their guides' limits, mostly to
         * multiples of 64, and a breach makes the queue pair fatal. V1's limits are not known, so it has none.
         */
        public Builder anyLength(boolean any) {
            anyLength = any;
            return this;
        }

        public ErnicModel build() {
            DmaMemory dma = memory == null ? DmaMemory.inMemory(MEMORY_BYTES, MEMORY_ADDRESS) : memory;
            Habits habits = new Habits(slotFormat, qp1Completions, fillsEverySlot, wrapsToZero, anyLength);
            DmaMemory bus = furtherMemory.isEmpty()
                    ? dma
                    : new Bus(Stream.concat(Stream.of(dma), furtherMemory.stream())
                            .toList());
            return new ErnicModel(new Chip(map.withRegions(regions), lastQpn, bus, habits));
        }
    }
}
