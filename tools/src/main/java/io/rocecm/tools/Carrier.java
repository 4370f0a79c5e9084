package io.rocecm.tools;

import java.util.Locale;

/**
 * A value of {@code --via} or {@code --wire}.
 *
 * @param interfaceName empty unless the kind is raw
 */
record Carrier(Kind kind, String interfaceName) {
    static final Carrier UDP = new Carrier(Kind.UDP, "");

    enum Kind {
        UDP,
        RAW,
        QP1
    }

    static Carrier parse(String text) {
        String[] parts = Values.trimmed(text).split(":", 2);
        String name = parts.length == 2 ? parts[1].strip() : "";
        for (Kind kind : Kind.values()) {
            if (kind.name().equalsIgnoreCase(parts[0].strip()) && name.isEmpty() != (kind == Kind.RAW)) {
                return new Carrier(kind, name);
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not udp, raw:IFACE (as in raw:eth0) or qp1");
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + (interfaceName.isEmpty() ? "" : ":" + interfaceName);
    }
}
