package io.rocecm.codec.cm;

import io.rocecm.codec.Format;
import java.util.Optional;

/** Makes and reads 64-bit service ids. Those of the IP CM service are a port space followed by a 16-bit port. */
public final class ServiceId {
    static final Format FORMAT = (field, bytes, offset) -> describe(field.read(bytes, offset));

    /** The port spaces of rdma_cm, which are apart from real TCP and UDP ports. */
    public enum PortSpace {
        /** Reliable connections, set up by a REQ. */
        TCP(0x0106),
        /** Datagram services, looked up by a SIDR_REQ. */
        UDP(0x0111),
        /** Either kind. */
        IB(0x013F),
        /** IP over InfiniBand, which Linux refuses on Ethernet. */
        IPOIB(0x0002);

        private final int code;

        PortSpace(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }
    }

    private ServiceId() {}

    /** The service id of a port, 0 to 65535. */
    public static long of(PortSpace space, int port) {
        if (port < 0 || port > 0xFFFF) {
            throw new IllegalArgumentException("a port must be 0 to 65535, not " + port);
        }
        return ((long) space.code << 16) | port;
    }

    /** The service id of a port in the TCP port space, which connections use. */
    public static long tcp(int port) {
        return of(PortSpace.TCP, port);
    }

    /** The port, which has a meaning only if {@link #isIpCm}. */
    public static int port(long serviceId) {
        return (int) (serviceId & 0xFFFF);
    }

    /** The port space, if it is one of rdma_cm's. */
    public static Optional<PortSpace> portSpace(long serviceId) {
        for (PortSpace space : PortSpace.values()) {
            if (serviceId >>> 16 == space.code) {
                return Optional.of(space);
            }
        }
        return Optional.empty();
    }

    /**
     * Whether a request for this service starts its private data with an {@link IpCmHeader}. That holds for ids of the
     * form {@code 0x0000000001xxxxxx}, and for the IPoIB port space.
     */
    public static boolean isIpCm(long serviceId) {
        return serviceId >>> 24 == 1 || serviceId >>> 16 == PortSpace.IPOIB.code;
    }

    /** The id in hex, with its port if it has one: {@code 0x0000000001061c06 (TCP port 7174)}. */
    public static String describe(long serviceId) {
        return String.format("0x%016x", serviceId)
                + portSpace(serviceId)
                        .map(space -> " (" + space + " port " + port(serviceId) + ")")
                        .orElse("");
    }
}
