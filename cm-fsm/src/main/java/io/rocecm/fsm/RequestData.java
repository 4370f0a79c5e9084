package io.rocecm.fsm;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.internal.MadBuffer;
import java.net.Inet6Address;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * A REQ's private data. For a service with a port it opens with the IP CM header; for a raw service id it does not.
 *
 * @param header null if the service has none
 */
public record RequestData(@Nullable Decoded<IpCmHeader> header, PrivateData forApplication) {
    private static final int SIZE = 92;

    /** How many bytes are left for the application. */
    public static int capacity(long serviceId) {
        return SIZE - headerSize(serviceId);
    }

    static RequestData of(Req req) {
        byte[] bytes = req.privateData();
        int headerSize = headerSize(req.serviceId());
        return new RequestData(
                headerSize == 0 ? null : IpCmHeader.decode(bytes),
                PrivateData.of(bytes, headerSize, SIZE - headerSize));
    }

    static MadBuffer write(MadBuffer req, ServiceAddress client, ServiceAddress server, PrivateData data) {
        int headerSize = headerSize(server.serviceId());
        if (headerSize > 0) {
            req.set(Req.PRIVATE_DATA, IpCmHeader.IP_VERSION, client.host() instanceof Inet6Address ? 6 : 4)
                    .set(Req.PRIVATE_DATA, IpCmHeader.SOURCE_PORT, client.port().orElse(0))
                    .setAddress(Req.PRIVATE_DATA, IpCmHeader.SOURCE, client.host())
                    .setAddress(Req.PRIVATE_DATA, IpCmHeader.DESTINATION, server.host());
        }
        return req.setBytes(Req.PRIVATE_DATA, headerSize, data.toBytes());
    }

    /** The client, with the port from its IP CM header or, where there is none, port 0. */
    ServiceAddress client(InetAddress source) {
        return ServiceAddress.of(
                source, header instanceof Decoded.Ok<IpCmHeader> ok ? ok.value().sourcePort() : 0);
    }

    private static int headerSize(long serviceId) {
        return ServiceId.isIpCm(serviceId) ? IpCmHeader.SIZE : 0;
    }
}
