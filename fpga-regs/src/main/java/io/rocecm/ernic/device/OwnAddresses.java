package io.rocecm.ernic.device;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.internal.AddressText;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The device's one MAC, one IPv4 and one IPv6 address. It drops whatever is sent to another. */
public final class OwnAddresses {
    private final Registers device;
    private final Settings settings;
    private final boolean ours;
    private final Map<Boolean, InetAddress> written = new HashMap<>();
    private MacAddress writtenMac = MacAddress.ZERO;
    private boolean inherited;
    private boolean vlanMentioned;
    /** Whether they were given, or QP1 receives on them. Otherwise they may change while no queue pair uses them. */
    private boolean fixed;

    private int users;

    /** If the registers are not {@code ours}, they are only read. */
    public OwnAddresses(Registers device, Settings settings, boolean ours) {
        this.device = device;
        this.settings = settings;
        this.ours = ours;
        fixed = !ours || !settings.addresses().isEmpty() || !settings.mac().equals(MacAddress.ZERO);
    }

    public void writeGiven() {
        writeMac(settings.mac());
        settings.addresses().forEach(this::write);
    }

    /** Goes on with the MAC that an earlier process has written, and with those of its addresses that are in use. */
    public void inherit(Predicate<InetAddress> inUse) {
        inherited = true;
        writtenMac = device.ownMac();
        for (boolean ipv6 : List.of(false, true)) {
            InetAddress address = device.ownAddress(ipv6);
            if (!address.isAnyLocalAddress() && inUse.test(address)) {
                written.put(ipv6, address);
            }
        }
    }

    /** Adds those of the given addresses that were not inherited. */
    public void takeGiven() {
        settings.addresses().forEach(address -> take(address, settings.mac()));
    }

    /** Whether we have written this address, or an earlier process has and we have written no other in its place. */
    public boolean includes(InetAddress address) {
        boolean ipv6 = address instanceof Inet6Address;
        return address.equals(inherited ? device.ownAddress(ipv6) : written.get(ipv6));
    }

    /** Compares the given addresses with those of the device's owner. */
    public void checkGiven() {
        checkMac(settings.mac());
        settings.addresses().forEach(this::check);
    }

    /** Whether we have written no address yet. */
    public boolean isEmpty() {
        return written.isEmpty();
    }

    /** The address of this family that we have written, if any. */
    @Nullable
    public InetAddress held(boolean ipv6) {
        return written.get(ipv6);
    }

    private MacAddress mac() {
        return ours ? writtenMac : device.ownMac();
    }

    /** As {@link #take}, for QP1 and so for good. */
    public void fix(InetAddress address, MacAddress mac) {
        take(address, mac);
        fixed = true;
    }

    /** A data queue pair has been programmed with the addresses that it required. */
    public void hold() {
        users++;
    }

    public void release() {
        users--;
    }

    /** As {@link #take}, for a data queue pair. An idle device gives up what an earlier connection made it take. */
    public void require(Route route) {
        boolean others = otherThan(route.local()) != null || isOtherMac(route.localMac());
        if (others
                && !fixed
                && users == 0
                && Device.enabledElsewhere(device, settings).isEmpty()) {
            device.change(Field.DEVICE_ENABLE, 0).write();
            inherited = false;
            written.clear();
            writtenMac = MacAddress.ZERO;
        }
        take(route.local(), route.localMac());
        if (route.vlan().isPresent() && !vlanMentioned) {
            vlanMentioned = true;
            settings.warnings()
                    .accept("the link has VLAN " + route.vlan().getAsInt() + ", but ERNIC has no known register for"
                            + " a tag: data packets need gateware that adds and removes it");
        }
    }

    /**
     * Takes these addresses if the device has none yet. A zero MAC stands for a link without MACs.
     *
     * @throws IllegalStateException if it holds others
     */
    private void take(InetAddress address, MacAddress mac) {
        check(address);
        checkMac(mac);
        if (!ours) {
            return;
        }
        if (writtenMac.equals(MacAddress.ZERO) && !mac.equals(MacAddress.ZERO)) {
            writeMac(mac);
        }
        if (!written.containsKey(address instanceof Inet6Address)) {
            boolean first = written.isEmpty();
            write(address);
            if (first) {
                device.change(Field.DEVICE_ENABLE, 1).write();
            }
        }
    }

    private @Nullable InetAddress otherThan(InetAddress address) {
        boolean ipv6 = address instanceof Inet6Address;
        InetAddress held = ours ? written.get(ipv6) : device.ownAddress(ipv6);
        return held == null || held.isAnyLocalAddress() || held.equals(address) ? null : held;
    }

    private boolean isOtherMac(MacAddress mac) {
        MacAddress held = mac();
        return !held.equals(MacAddress.ZERO) && !mac.equals(MacAddress.ZERO) && !held.equals(mac);
    }

    private String remedy() {
        return fixed ? "" : " until its other connections have ended";
    }

    private void check(InetAddress address) {
        InetAddress held = otherThan(address);
        if (held != null) {
            throw new IllegalStateException("the device holds the address " + AddressText.format(held)
                    + " and has room for one of each family, so it cannot also be " + AddressText.format(address)
                    + remedy());
        }
    }

    private void checkMac(MacAddress mac) {
        if (isOtherMac(mac)) {
            throw new IllegalStateException("the device holds the MAC address " + mac()
                    + ", so it would drop what the peer sends to " + mac + remedy());
        }
    }

    private void writeMac(MacAddress mac) {
        device.writeAddress(Register.MACXADDLSB, mac.bits());
        writtenMac = mac;
    }

    private void write(InetAddress address) {
        device.writeOwnAddress(address);
        written.put(address instanceof Inet6Address, address);
    }
}
