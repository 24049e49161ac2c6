package io.rowcast.ldap;

import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.LDAPResult;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchScope;
import com.unboundid.ldap.sdk.extensions.StartTLSExtendedRequest;
import com.unboundid.ldap.sdk.schema.Schema;
import io.rowcast.core.RowcastException;
import io.rowcast.ldap.DirectorySettings.Security;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One directory server. It is safe for several threads, and connects only when it is asked to. */
public final class Directory implements AutoCloseable {
    private static final int LARGEST_ENTRY_BYTES = 64 << 20;

    private final DirectorySettings.Server server;
    private final Set<LDAPConnection> open = ConcurrentHashMap.newKeySet();
    private @Nullable DirectorySchema schema;

    public Directory(DirectorySettings.Server server) {
        this.server = server;
    }

    public DirectorySettings.Server settings() {
        return server;
    }

    /** A bound connection for one thread at a time, which the caller closes. It follows no referral. */
    public LDAPConnection connect() {
        LDAPConnection connection = server.security() == Security.LDAPS
                ? new LDAPConnection(new VerifiedSockets(server), options())
                : new LDAPConnection(options());
        try {
            connection.connect(server.host(), server.port());
            open.removeIf(earlier -> !earlier.isConnected());
            open.add(connection);
            if (server.security() == Security.START_TLS) {
                startTls(connection);
            }
            if (server.user() != null) {
                connection.bind(server.user(), server.password());
            }
            return connection;
        } catch (LDAPException failure) {
            connection.close();
            throw DirectoryErrors.connecting(server, failure);
        } catch (RowcastException failure) {
            connection.close();
            throw failure;
        }
    }

    private LDAPConnectionOptions options() {
        LDAPConnectionOptions options = new LDAPConnectionOptions();
        options.setUseSynchronousMode(true);
        options.setFollowReferrals(false);
        options.setConnectTimeoutMillis((int) server.timeout().toMillis());
        options.setResponseTimeoutMillis(server.timeout().toMillis());
        options.setMaxMessageSize(LARGEST_ENTRY_BYTES);
        return options;
    }

    private void startTls(LDAPConnection connection) throws LDAPException {
        LDAPResult result;
        try {
            result = connection.processExtendedOperation(new StartTLSExtendedRequest(new VerifiedSockets(server)));
        } catch (LDAPException failure) {
            if (failure.getResultCode().isClientSideResultCode()) {
                throw failure;
            }
            result = failure.toLDAPResult();
        }
        if (!result.getResultCode().equals(ResultCode.SUCCESS)) {
            throw RowcastException.setup(
                    "link " + server.link() + ": the directory does not offer StartTLS ("
                            + result.getResultCode().getName() + "), so no password was sent",
                    "give the server a certificate, or use ldaps://; `start_tls: false` sends everything in the clear");
        }
    }

    /** The server's schema, read once; the standard one if it shows none. */
    public synchronized DirectorySchema schema() {
        if (schema == null) {
            try (LDAPConnection connection = connect()) {
                schema = read(connection, "", "subschemaSubentry")
                        .map(root -> root.getAttributeValue("subschemaSubentry"))
                        .flatMap(dn -> read(connection, dn, "attributeTypes", "objectClasses", "dITContentRules"))
                        .filter(entry -> entry.hasAttribute("attributeTypes"))
                        .map(entry -> new DirectorySchema(new Schema(entry), true))
                        .orElseGet(DirectorySchema::standard);
            }
        }
        return schema;
    }

    /** One entry with these attributes, each complete; empty if there is none. */
    public Optional<Entry> read(LDAPConnection connection, String dn, String... attributes) {
        return PagedSearch.read(
                server, connection, dn, Filter.createPresenceFilter("objectClass"), List.of(attributes));
    }

    /** As {@link #read(LDAPConnection, String, String...)}, and empty too if it does not match the filter. */
    public Optional<Entry> read(LDAPConnection connection, String dn, Filter filter, List<String> attributes) {
        return PagedSearch.read(server, connection, dn, filter, attributes);
    }

    /**
     * Every entry that matches, a page at a time, or else a failure: a limit, a referral, a missing base and a lost
     * connection never pass for the end. A connection serves one search at a time, but may read and write meanwhile.
     */
    public Entries search(
            LDAPConnection connection, String base, SearchScope scope, Filter filter, List<String> attributes) {
        return new PagedSearch(server, connection, new PagedSearch.Query(base, scope, filter, attributes));
    }

    /** Also ends whatever is still running on its connections. */
    @Override
    public void close() {
        open.forEach(LDAPConnection::closeWithoutUnbind);
    }
}
