package io.rocecm.ernic.model;

import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap.Location;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.WorkRequest;
import io.rocecm.ernic.model.internal.SendLengths;
import java.util.EnumSet;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The registers as the bus sees them: each with its kind of access, and with what a write sets off. */
final class RegisterFile implements RegisterWindow, SendLengths {
    private static final int STATUS_BITS = 0xFFFF;
    private static final Set<Register> WRITTEN_WHILE_ENABLED =
            EnumSet.of(Register.QPCONF, Register.SQPI, Register.RQCI, Register.STATQP);
    /** An IPv6 address is taken to be whole when its last word is written. */
    private static final Set<Register> ADDRESSING =
            EnumSet.of(Register.XRNICCONF, Register.IPV4XADD, Register.IPV6XADD4);

    /** QP1 keeps these as any queue pair does, but the guide does not have it show them. */
    private static final Set<Register> HIDDEN_BY_QP1 =
            EnumSet.of(Register.STATCURSQPTR, Register.STATRQPIDB, Register.STATRQBUFCA, Register.STATRQBUFCAMSB);

    private final Chip chip;
    private final EthernetPort port;

    RegisterFile(Chip chip, EthernetPort port) {
        this.port = port;
        this.chip = chip;
    }

    @Override
    public int size() {
        return chip.storage.size();
    }

    @Override
    public int read(int offset) {
        synchronized (chip) {
            Location location = locate(offset);
            if (location != null && location.register() == Register.STATQP) {
                updateStatus(chip.registers.at(location.index()));
            }
            boolean hidden = location != null && location.index() == 1 && HIDDEN_BY_QP1.contains(location.register());
            int value = hidden ? 0 : chip.storage.read(offset);
            return chip.dead ? -1 : value;
        }
    }

    @Override
    public void write(int offset, int value) {
        synchronized (chip) {
            int old = chip.storage.read(offset);
            if (chip.dead) {
                return;
            }
            Location location = locate(offset);
            if (location == null) {
                chip.mistake("a write to 0x%x, where there is no register".formatted(offset));
                return;
            }
            chip.storage.write(offset, stored(location, old, value));
            if (location.register().block() == Register.Block.QUEUE_PAIR) {
                written(chip.registers.at(location.index()), location, old);
            } else if (location.register() == Register.INTEN) {
                chip.interrupt.update();
            } else if (ADDRESSING.contains(location.register())) {
                port.followAddresses();
            }
        }
    }

    @Override
    public OptionalInt receivedLength(int qpn, long number) {
        synchronized (chip) {
            return port.data.receivedLength(qpn, number);
        }
    }

    @Override
    public String toString() {
        return "the model";
    }

    private @Nullable Location locate(int offset) {
        Location location = chip.map.locate(offset);
        boolean built = location != null
                && (location.register().block() != Register.Block.QUEUE_PAIR || location.index() <= chip.lastQpn);
        return built ? location : null;
    }

    private int stored(Location location, int old, int value) {
        return switch (location.register().access()) {
            case READ_WRITE -> value;
            case WRITE_ONE_TO_CLEAR -> old & ~value;
            case MIXED -> (old & STATUS_BITS) | (value & ~STATUS_BITS);
            case OVERRIDE -> isOverridden() ? value : refuse(location + " was written without software override", old);
            case READ_ONLY -> refuse(location + " is read-only", old);
        };
    }

    private int refuse(String mistake, int old) {
        chip.mistake(mistake);
        return old;
    }

    private boolean isOverridden() {
        return chip.registers.isSet(Field.SOFTWARE_OVERRIDE);
    }

    private void written(Registers queuePair, Location location, int old) {
        Register register = location.register();
        if (register == Register.RQBA || register == Register.RQBAMSB) {
            queuePair.writeAddress(Register.STATRQBUFCA, queuePair.readAddress(Register.RQBA));
        }
        boolean switched = register == Register.QPCONF
                && Field.ENABLE.extract(queuePair.generation(), old) != queuePair.get(Field.ENABLE);
        if (switched) {
            port.engine(queuePair.index()).switched(queuePair);
        }
        if (switched && queuePair.isSet(Field.ENABLE)) {
            if (!queuePair.isSet(Field.FATAL)) {
                ReliableConnection.loadRnrCount(queuePair);
            }
            // When hardware forgets a fatal error is not known; recovery ends by enabling, so it is by now.
            queuePair
                    .change(Field.FATAL, 0)
                    .and(Field.RETRIED, 0)
                    .and(Field.NAK_SYNDROME, 0)
                    .write();
        }
        if (!queuePair.isSet(Field.ENABLE) || isOverridden()) {
            return;
        }
        if (!WRITTEN_WHILE_ENABLED.contains(register)) {
            chip.mistake(location + " was written while the queue pair was enabled");
        } else if (switched) {
            checkEnable(queuePair);
        } else if (register == Register.SQPI) {
            checkDoorbell(location, queuePair.get(Field.SQ_PRODUCER), queuePair.get(Field.SQ_DEPTH));
            port.engine(queuePair.index()).doorbell(queuePair);
        } else if (register == Register.RQCI) {
            checkDoorbell(location, queuePair.get(Field.RQ_CONSUMER), queuePair.get(Field.RQ_DEPTH));
            port.engine(queuePair.index()).doorbell(queuePair);
        }
    }

    private void checkDoorbell(Location location, int index, int depth) {
        if (depth > 0 && (index < 1 || index > depth)) {
            chip.mistake(location + " was set to " + index + ", but doorbells run from 1 to " + depth);
        }
    }

    private void checkEnable(Registers queuePair) {
        String enabled = "QP " + queuePair.index() + " was enabled ";
        if (queuePair.index() != 1) {
            expect(queuePair.get(Field.PEER_QPN) != 0, enabled + "without the peer's QPN");
            expect(!queuePair.peerAddress().isAnyLocalAddress(), enabled + "without the peer's address");
            expect(queuePair.get(Field.LAST_OPCODE) != 0, enabled + "with LSTRQREQ in the middle of a message");
            expect(queuePair.get(Field.MTU) <= 4, enabled + "with an invalid MTU");
        }
        expect(
                queuePair.get(Field.CQ_HEAD) == 0 && queuePair.get(Field.RQ_PRODUCER) == 0,
                enabled + "with the indices of its last use");
        // A queue pair without rings is one whose data the test does not care about.
        int sendDepth = queuePair.get(Field.SQ_DEPTH);
        if (sendDepth == 0) {
            return;
        }
        long slotBytes = (long) queuePair.get(Field.SLOT_UNITS) * Field.UNIT_BYTES;
        checkRing(queuePair, Register.RQBA, Field.UNIT_BYTES, queuePair.get(Field.RQ_DEPTH) * slotBytes);
        checkRing(queuePair, Register.SQBA, 32, (long) sendDepth * WorkRequest.BYTES);
        checkRing(queuePair, Register.CQBA, 32, (long) sendDepth * Integer.BYTES);
        for (Register doorbell : EnumSet.of(Register.RQWPTRDBADD, Register.CQDBADD)) {
            if (checkRing(queuePair, doorbell, Integer.BYTES, Integer.BYTES)) {
                int word = chip.memory.readWord(queuePair.readAddress(doorbell));
                expect(word == 0, enabled + "with " + word + " in the word at " + doorbell);
            }
        }
    }

    private boolean checkRing(Registers queuePair, Register base, int alignment, long bytes) {
        long address = queuePair.readAddress(base);
        String name = new Location(base, queuePair.index()).toString();
        return expect(address % alignment == 0, name + " is not a multiple of " + alignment)
                && chip.reaches(address, bytes, name);
    }

    private boolean expect(boolean condition, String otherwise) {
        if (!condition) {
            chip.mistake(otherwise);
        }
        return condition;
    }

    private void updateStatus(Registers queuePair) {
        boolean drained = port.engine(queuePair.index()).isDrained(queuePair);
        queuePair
                .change(Field.SQ_EMPTY, drained ? 1 : 0)
                .and(Field.OUTSTANDING_EMPTY, drained && !chip.stalled.get(queuePair.index()))
                .write();
    }
}
