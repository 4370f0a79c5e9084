package io.rocecm.tools.options;

import io.rocecm.host.DeviceChoice;
import io.rocecm.host.DeviceChoice.Builtin;
import io.rocecm.host.DeviceChoice.Mapped;
import io.rocecm.host.DmaRegion;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the options that say where a device's registers and memory are. */
public final class DeviceValues {
    private static final Pattern HEX = Pattern.compile("0x([0-9a-f]{1,16})|0");
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,10}) ?(?:([kmg])(?:i?b)?)?");
    /** The path of a PCI device has colons of its own. */
    private static final Pattern DMA = Pattern.compile("(.+):([^:/]+):([^:/]+)");

    /** An offset within a register window. */
    public record Offset(int bytes) {}

    private DeviceValues() {}

    public static DeviceChoice device(String text) {
        for (Builtin builtin : Builtin.values()) {
            if (builtin.name().equalsIgnoreCase(Values.trimmed(text))) {
                return builtin;
            }
        }
        return mapped(text);
    }

    public static Mapped mapped(String text) {
        String clean = Values.trimmed(text);
        int at = clean.lastIndexOf('@');
        // A device tree's folders have an @ in their names too.
        boolean hasOffset = at > clean.lastIndexOf('/');
        String path = hasOffset ? clean.substring(0, at).strip() : clean;
        if (path.isEmpty()) {
            throw new IllegalArgumentException("'" + text + "' has no path, as in /dev/uio0 or /dev/mem@0xa0000000");
        }
        if (!hasOffset && Path.of(path).normalize().equals(Path.of("/dev/mem"))) {
            throw new IllegalArgumentException("/dev/mem needs a physical address, as in /dev/mem@0xa0000000");
        }
        long offset = hasOffset ? address(clean.substring(at + 1)) : 0;
        if (offset < 0) {
            throw new IllegalArgumentException("the offset in '" + text + "' has more than 63 bits");
        }
        return new Mapped(Path.of(path), offset);
    }

    public static DmaRegion dma(String text) {
        Matcher parts = DMA.matcher(Values.trimmed(text));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not PATH[@OFFSET]:SIZE:BUSADDR, such as /dev/udmabuf0:64M:0x70000000");
        }
        return new DmaRegion(mapped(parts.group(1)), size(parts.group(2)), address(parts.group(3)));
    }

    public static Offset offset(String text) {
        long bytes = address(text);
        if (bytes < 0 || bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("'" + text + "' is beyond any register window");
        }
        return new Offset((int) bytes);
    }

    /** Read as decimal, an address that lacks its 0x would send writes to someone else's memory. */
    private static long address(String text) {
        Matcher hex = HEX.matcher(digits(text));
        if (!hex.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not an address in hex with its 0x, such as 0xa0000000");
        }
        return hex.group(1) == null ? 0 : Long.parseUnsignedLong(hex.group(1), 16);
    }

    public static int size(String text) {
        Matcher decimal = SIZE.matcher(digits(text));
        long bytes = 0;
        if (decimal.matches()) {
            int shift = decimal.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(decimal.group(2)));
            bytes = Math.min(Long.parseLong(decimal.group(1)), 1L << Integer.SIZE) << shift;
        } else if (HEX.matcher(digits(text)).matches()) {
            bytes = address(text);
        }
        if (bytes <= 0 || bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("'" + text + "' is not a size below 2G, such as 64M or 0x4000000");
        }
        return (int) bytes;
    }

    /** Vivado's address editor writes 0xA000_0000. */
    private static String digits(String text) {
        return text.strip().toLowerCase(Locale.ROOT).replace("_", "");
    }
}
