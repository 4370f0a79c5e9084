package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import io.rocecm.ernic.map.Syndrome;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where the device keeps the headers of packets that fail validation, each behind its syndrome. */
final class ErrorBuffer {
    /** Enough for Ethernet, IPv6, UDP, the BTH and any one header behind it. */
    private static final int HEADER_BYTES = 96;

    private ErrorBuffer() {}

    /** For a reason of {@link ErnicModel#drops}; null where the guide has no bit. */
    static @Nullable Syndrome ofDrop(String reason) {
        return switch (reason) {
            case "wrong-mac" -> Syndrome.WRONG_MAC;
            case "wrong-address" -> Syndrome.WRONG_ADDRESS;
            case "ip-options" -> Syndrome.IP_OPTIONS;
            case "ip-flags" -> Syndrome.IP_FLAGS;
            case "bad-ip-checksum" -> Syndrome.IP_CHECKSUM;
            case "bad-icrc" -> Syndrome.ICRC;
            case "queue-pair-disabled" -> Syndrome.QUEUE_PAIR_DISABLED;
            case "wrong-peer-mac" -> Syndrome.WRONG_PEER_MAC;
            case "wrong-peer-address" -> Syndrome.WRONG_PEER_ADDRESS;
            case "too-long", "response-length" -> Syndrome.PAYLOAD_LENGTH;
            case "ring-full" -> Syndrome.RECEIVE_QUEUE_FULL;
            case "psn-ahead" -> Syndrome.PSN_SEQUENCE;
            case "reserved-syndrome" -> Syndrome.AETH_SYNDROME;
            default -> null;
        };
    }

    static @Nullable Syndrome ofFatal(int code) {
        return switch (code) {
            case FatalQueue.OPCODE_SEQUENCE,
                    FatalQueue.OPCODE_SEQUENCE + FatalQueue.LENGTH,
                    FatalQueue.IN_A_WRITE + FatalQueue.OPCODE_SEQUENCE,
                    FatalQueue.IN_A_WRITE + FatalQueue.OPCODE_SEQUENCE + FatalQueue.LENGTH -> Syndrome.OPCODE_SEQUENCE;
            case FatalQueue.UNSUPPORTED_OPCODE -> Syndrome.UNSUPPORTED_OPCODE;
            case FatalQueue.AETH_SYNDROME -> Syndrome.AETH_SYNDROME;
            case FatalQueue.BAD_RESPONSE, FatalQueue.ACK_OPCODE, FatalQueue.LAST_FOR_ONLY -> Syndrome.BAD_RESPONSE;
            default -> null;
        };
    }

    /** @param frame null if the wire could not make a frame of it */
    static void add(Chip chip, Syndrome syndrome, @Nullable Frame frame) {
        Registers device = chip.registers;
        int entries = device.get(Field.ERROR_BUFFER_COUNT);
        int bytes = device.get(Field.ERROR_BUFFER_BYTES);
        boolean on = !chip.dead && device.isSet(Field.DEVICE_ENABLE) && device.isSet(Field.ERROR_BUFFER_ENABLE);
        if (!on || entries == 0 || bytes < Integer.BYTES) {
            return;
        }
        int index = device.get(Field.ERROR_BUFFER_INDEX);
        long address = device.readAddress(Register.ERRBUFBA) + (long) RingIndex.slot(index, entries) * bytes;
        if (chip.reaches(address, bytes, "the error buffer")) {
            byte[] packet = frame == null ? new byte[0] : frame.toBytesWithoutIcrc();
            chip.store(address, syndrome.mask(), "the error buffer");
            chip.memory.write(
                    address + Integer.BYTES, Arrays.copyOf(packet, Math.min(HEADER_BYTES, bytes - Integer.BYTES)));
        }
        device.with(Field.ERROR_BUFFER_INDEX, RingIndex.next(index, entries)).write();
        chip.raise(Field.BAD_PACKET_INTERRUPT);
    }
}
