package io.rocecm.host.doctor;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.device.Profile;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.Qp1Settings;
import io.rocecm.host.RoceSettings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Whether the device and we see the same memory, and QP1 works from it. One test send answers both. */
final class DmaChecks {
    private static final int PATTERN = 0x5A3C_69F1;
    private static final int CONNECTION_BYTES = 42 << 10;
    private static final String NOT_TAKEN =
            "QP1 does not take a request from its send ring: check the bus address in --dma, and that the IP's"
                    + " AXI masters reach that memory; a plain file never does";

    private final RoceSettings settings;
    private final Board board;
    private final RegisterChecks registers;
    private @Nullable TestSend sent;

    DmaChecks(RoceSettings settings, Board board, RegisterChecks registers) {
        this.settings = settings;
        this.board = board;
        this.registers = registers;
    }

    /** Null unless the driver may have the device for a moment, with nobody the worse for it. */
    @Nullable
    Loan borrow() throws IOException {
        DmaMemory memory = board.memory();
        return memory == null || board.isInUse() || !registers.live().isEmpty()
                ? null
                : new Loan(settings, registers.map, board.window(), memory);
    }

    private boolean completes() {
        Boolean given = settings.qp1() == null ? null : settings.qp1().completions();
        return requireNonNullElse(
                given, Profile.of(settings.ernic().generation()).qp1Completes());
    }

    Outcome memory() throws IOException {
        DmaMemory memory;
        int spare;
        try {
            memory = board.memory();
            if (memory == null) {
                return Outcome.skipped("without --dma, the rings are the device's owner's");
            }
            spare = memory.size()
                    - Loan.bytesTaken(
                            settings.driver(
                                    RegisterWindow.inMemory(board.window().size())),
                            memory);
        } catch (IOException e) {
            return Outcome.failed(Stages.describe(e) + "; check --dma");
        }
        Outcome reach = reach(memory);
        return spare < CONNECTION_BYTES && reach.verdict() != Outcome.Verdict.FAILED
                ? Outcome.warned("the device's own buffers leave " + spare
                        + " bytes, too few for a connection's default rings: give --dma more")
                : reach;
    }

    private Outcome reach(DmaMemory memory) throws IOException {
        boolean idle = !board.isInUse() && registers.live().isEmpty();
        if (idle && !(keeps(memory, 0) && keeps(memory, (memory.size() - Integer.BYTES) & -Integer.BYTES))) {
            return Outcome.failed("the memory does not keep what is written to it: check the offset and size in --dma");
        }
        try (Loan loan = borrow()) {
            if (loan == null) {
                return inUse(memory);
            }
            sent = TestSend.through(loan.driver, registers.device().at(1), memory, completes());
            return judge(sent, "0x%x".formatted(memory.busAddress()));
        }
    }

    private static Outcome judge(TestSend sent, String address) {
        if (sent.seenInMemory() || (sent.counted() && !sent.completed())) {
            return Outcome.passed("the device reaches the memory at bus address " + address);
        }
        return sent.completed() || sent.taken()
                ? Outcome.failed(
                        "the device took a request, but not through the memory that we see at bus address " + address
                                + ": correct that address in --dma, and check for an IOMMU, a PCIe bridge's windows or a cached mapping")
                : Outcome.warned(
                        "the memory is mapped and large enough, but its bus address is untested, since QP1 did nothing");
    }

    private Outcome inUse(DmaMemory memory) throws IOException {
        Registers qp1 = registers.device().at(1);
        return qp1.isSet(Field.ENABLE) && !Rings.lieIn(memory, qp1)
                ? Outcome.warned("QP1 runs at 0x%x, outside this memory: check the bus address in --dma"
                        .formatted(qp1.readAddress(Register.SQBA)))
                : Outcome.skipped(
                        "the memory is mapped and large enough; its bus address is tested only on an idle device");
    }

    private static boolean keeps(DmaMemory memory, int offset) {
        long address = memory.busAddress() + offset;
        int original = memory.readWord(address);
        memory.writeWord(address, original ^ PATTERN);
        boolean kept = memory.readWord(address) == (original ^ PATTERN);
        memory.writeWord(address, original);
        return kept;
    }

    Outcome qp1() throws IOException {
        Qp1Settings wanted = settings.qp1();
        if (wanted == null) {
            return Outcome.skipped("CM messages go through the host, not --via qp1");
        }
        if (wanted.interrupts() && settings.device() instanceof DeviceChoice.Mapped place) {
            try {
                InterruptLine.uio(place.path()).close();
            } catch (IOException e) {
                return Outcome.failed(Stages.describe(e) + "; or leave out --interrupts");
            }
        }
        if (sent == null) {
            return registers.device().at(1).isSet(Field.FATAL)
                    ? Outcome.failed(
                            "QP1 is fatal: stop its program, and start again; rocecm regs with --dma shows the code")
                    : Outcome.skipped("the device is in use, and a test send needs it idle");
        }
        if (!sent.counted()) {
            return Outcome.failed(
                    sent.completed()
                            ? "QP1 completed a request, but sent nothing: check that the Ethernet link is up, and --generation"
                            : NOT_TAKEN);
        }
        return completes() && !sent.completed()
                ? Outcome.failed("QP1 sends, but its CQHEAD does not move: give --qp1-completions false")
                : Outcome.passed("QP1 has sent a frame");
    }
}
