package io.rocecm.codec;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;

/**
 * How a {@link Field} is shown to people. The text is plain ASCII and never repeats bytes of a packet as characters.
 */
@FunctionalInterface
public interface Format {
    /** An unsigned count. */
    Format DECIMAL = (field, bytes, offset) -> Long.toUnsignedString(field.read(bytes, offset));

    /** An identifier, with as many digits as the field is wide. */
    Format HEX = (field, bytes, offset) ->
            "0x" + HexFormat.of().toHexDigits(field.read(bytes, offset), (field.width() + 3) / 4);

    /** One bit: {@code true} or {@code false}. */
    Format FLAG = (field, bytes, offset) -> String.valueOf(field.read(bytes, offset) != 0);

    /** An Ethernet address. */
    Format MAC = (field, bytes, offset) -> Mac.of(field.read(bytes, offset)).toString();

    /** An IPv4 address, an IPv6 address or a GID. */
    Format ADDRESS = (field, bytes, offset) -> address(field.readBytes(bytes, offset));

    /** Opaque bytes, with the zeros that fill the field counted instead of printed. */
    Format BYTES = (field, bytes, offset) -> zeroFilled(field.readBytes(bytes, offset));

    /** Shows {@code field} of the header that starts at {@code headerOffset}. */
    String show(Field field, byte[] bytes, int headerOffset);

    /** This format, followed by the value's meaning in brackets: {@code 3 (1024 bytes)}. */
    default Format explained(IntFunction<String> meaning) {
        return (field, bytes, offset) ->
                show(field, bytes, offset) + " (" + meaning.apply(field.readInt(bytes, offset)) + ")";
    }

    /** A code whose meanings count up from 0. Codes past the last are shown as reserved. */
    static Format names(String... meanings) {
        List<String> names = List.of(meanings);
        return DECIMAL.explained(code -> code < names.size() ? names.get(code) : "reserved");
    }

    private static String address(byte[] bytes) {
        try {
            return NetUtil.toAddressString(InetAddress.getByAddress(bytes));
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("an address has 4 or 16 bytes, not " + bytes.length, e);
        }
    }

    private static String zeroFilled(byte[] bytes) {
        int used = bytes.length;
        while (used > 0 && bytes[used - 1] == 0) {
            used--;
        }
        int zeros = bytes.length - used;
        if (zeros < 8) {
            return HexFormat.of().formatHex(bytes);
        }
        return (used == 0 ? "" : HexFormat.of().formatHex(bytes, 0, used) + " + ") + zeros + " zero bytes";
    }
}
