package io.rocecm.ernic.map;

import io.rocecm.api.MacAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.RegisterWrite;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A window read and written by register and field: the global registers, or those of one index (see {@link #at}). */
public final class Registers {
    public static final String DEAD = "the registers read as all ones: the FPGA is not programmed, is held in reset,"
            + " has left the bus, or is at another address";

    private static final List<Register> OWN_IPV4 = List.of(Register.IPV4XADD);
    private static final List<Register> OWN_IPV6 =
            List.of(Register.IPV6XADD1, Register.IPV6XADD2, Register.IPV6XADD3, Register.IPV6XADD4);
    private static final List<Register> PEER_IPV4 = List.of(Register.IPDESADDR1);
    private static final List<Register> PEER_IPV6 =
            List.of(Register.IPDESADDR1, Register.IPDESADDR2, Register.IPDESADDR3, Register.IPDESADDR4);

    private final RegisterWindow window;
    private final RegisterMap map;
    private final @Nullable Consumer<RegisterWrite> trace;
    private final int index;

    public Registers(RegisterWindow window, RegisterMap map, @Nullable Consumer<RegisterWrite> trace) {
        this(window, map, trace, 0);
    }

    private Registers(RegisterWindow window, RegisterMap map, @Nullable Consumer<RegisterWrite> trace, int index) {
        this.window = window;
        this.map = map;
        this.trace = trace;
        this.index = index;
    }

    /** The registers of one queue pair, region or bitmap word. The global ones stay within reach. */
    public Registers at(int newIndex) {
        return new Registers(window, map, trace, newIndex);
    }

    public int index() {
        return index;
    }

    public Generation generation() {
        return map.generation();
    }

    /** The entries of the memory-region table. */
    public int regions() {
        return map.regions();
    }

    public int lastQpnInWindow() {
        return Math.min(generation().maxQpn(), (window.size() - map.sizeFor(0)) / RegisterMap.STRIDE);
    }

    public int read(Register register) {
        return window.read(offset(register));
    }

    /** The global registers and this queue pair's, as the lines of a dump. */
    public List<String> dump() {
        List<String> lines = new ArrayList<>(List.of("# ERNIC " + generation()));
        for (Register register : Register.values()) {
            boolean global = register.block() == Register.Block.GLOBAL;
            if (register.existsIn(generation()) && (global || register.block() == Register.Block.QUEUE_PAIR)) {
                int value = read(register);
                lines.add(RegisterLine.of(
                        global ? "global" : "QP " + index,
                        register.name(),
                        offset(register),
                        value,
                        Field.decode(generation(), register, value)));
            }
        }
        return lines;
    }

    public int get(Field field) {
        return field.extract(generation(), read(field.register()));
    }

    public boolean isSet(Field flag) {
        return get(flag) != 0;
    }

    /** A bus with nothing behind it reads as all ones, which XRNICCONF with its reserved bits never is. */
    public boolean isDead() {
        return read(Register.XRNICCONF) == -1;
    }

    public void checkAlive() {
        if (isDead()) {
            throw new IllegalStateException(DEAD);
        }
    }

    public void write(Register register, int value) {
        int offset = offset(register);
        window.write(offset, value);
        if (trace != null) {
            OptionalInt qpn =
                    register.block() == Register.Block.QUEUE_PAIR ? OptionalInt.of(index) : OptionalInt.empty();
            try {
                trace.accept(new RegisterWrite(
                        qpn, register.name(), offset, value, Field.decode(generation(), register, value)));
            } catch (RuntimeException e) {
                Callbacks.report("the register trace failed", e);
            }
        }
    }

    /** Starts a write in which all other fields are 0. */
    public Word with(Field field, int value) {
        return new Word(field.register(), 0).and(field, value);
    }

    /** Starts a write in which all other fields keep what the register holds now. */
    public Word change(Field field, int value) {
        return new Word(field.register(), read(field.register())).and(field, value);
    }

    public Field highestQpField() {
        return generation() == Generation.V4 ? Field.HIGHEST_QP_V4 : Field.HIGHEST_QP;
    }

    public long readAddress(Register low) {
        Register high = highWord(low);
        return Integer.toUnsignedLong(read(low)) | (high == null ? 0 : (long) read(high) << Integer.SIZE);
    }

    public void writeAddress(Register low, long address) {
        Register high = highWord(low);
        if (high == null && address >>> Integer.SIZE != 0) {
            throw new IllegalArgumentException(
                    "%s is 0x%x, but %s has only 32 address bits".formatted(low, address, generation()));
        }
        write(low, (int) address);
        if (high != null) {
            write(high, (int) (address >>> Integer.SIZE));
        }
    }

    public MacAddress ownMac() {
        return mac(Register.MACXADDLSB);
    }

    public MacAddress peerMac() {
        return mac(Register.MACDESADDLSB);
    }

    public InetAddress ownAddress(boolean ipv6) {
        return readIp(ipv6 ? OWN_IPV6 : OWN_IPV4);
    }

    public InetAddress peerAddress() {
        return readIp(isSet(Field.IPV6) ? PEER_IPV6 : PEER_IPV4);
    }

    public void writeOwnAddress(InetAddress address) {
        writeIp(address, OWN_IPV4, OWN_IPV6);
    }

    public void writePeerAddress(InetAddress address) {
        writeIp(address, PEER_IPV4, PEER_IPV6);
    }

    private MacAddress mac(Register low) {
        return new MacAddress(readAddress(low) & 0xFFFF_FFFF_FFFFL);
    }

    /** An address is one big-endian number, stored least significant word first. */
    private void writeIp(InetAddress address, List<Register> ipv4, List<Register> ipv6) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        int at = bytes.capacity();
        for (Register word : at == Integer.BYTES ? ipv4 : ipv6) {
            at -= Integer.BYTES;
            write(word, bytes.getInt(at));
        }
    }

    private InetAddress readIp(List<Register> words) {
        ByteBuffer bytes = ByteBuffer.allocate(words.size() * Integer.BYTES);
        for (int word = words.size() - 1; word >= 0; word--) {
            bytes.putInt(read(words.get(word)));
        }
        try {
            return InetAddress.getByAddress(bytes.array());
        } catch (UnknownHostException e) {
            throw new AssertionError("the length is 4 or 16", e);
        }
    }

    private @Nullable Register highWord(Register low) {
        Register high = switch (low) {
            case MACXADDLSB -> Register.MACXADDMSB;
            case MACDESADDLSB -> Register.MACDESADDMSB;
            case ERRBUFBA -> Register.ERRBUFBAMSB;
            case OUT_ERRQ_BASE -> Register.OUT_ERRQ_BASE_MSB;
            case IPKTERRQBA -> Register.IPKTERRQBAMSB;
            case DATBUFBA -> Register.DATBUFBAMSB;
            case RESPERRPKTBA -> Register.RESPERRPKTBAMSB;
            case RQBA -> Register.RQBAMSB;
            case SQBA -> Register.SQBAMSB;
            case CQBA -> Register.CQBAMSB;
            case RQWPTRDBADD -> Register.RQWPTRDBADDMSB;
            case CQDBADD -> Register.CQDBADDMSB;
            case STATRQBUFCA -> Register.STATRQBUFCAMSB;
            case MR_VIRTUAL -> Register.MR_VIRTUAL_MSB;
            case MR_BUS -> Register.MR_BUS_MSB;
            default -> null;
        };
        return high != null && high.existsIn(generation()) ? high : null;
    }

    private int offset(Register register) {
        return map.offset(register, register.block() == Register.Block.GLOBAL ? 0 : index);
    }

    /** A register's next value, put together field by field. */
    public final class Word {
        private final Register register;
        private int value;

        private Word(Register register, int value) {
            this.register = register;
            this.value = value;
        }

        public Word and(Field field, int fieldValue) {
            if (field.register() != register) {
                throw new IllegalArgumentException(field + " is not a field of " + register);
            }
            value = field.insert(generation(), value, fieldValue);
            return this;
        }

        public Word and(Field flag, boolean set) {
            return and(flag, set ? 1 : 0);
        }

        public void write() {
            Registers.this.write(register, value);
        }
    }
}
