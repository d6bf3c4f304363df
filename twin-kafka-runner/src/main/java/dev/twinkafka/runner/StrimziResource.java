package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The connectors that Strimzi's operator makes of a resource. The fields tell the forms apart, since late releases take
 * those of {@code v1} under {@code v1beta2} too.
 */
final class StrimziResource {

    private static final String SECURITY = "org.apache.kafka.common.security.";

    private StrimziResource() {}

    /** None for a resource of another kind. */
    static List<MirrorMakerConnector> connectors(MirrorMakerDocument resource) {
        return switch (resource.get("kind").text().orElse("")) {
            case "KafkaMirrorMaker2" -> mirrors(resource);
            case "KafkaConnector" -> {
                MirrorMakerDocument spec = resource.get("spec");
                yield List.of(connector(
                        spec,
                        resource.get("metadata").get("name").required(),
                        spec.get("class").required()));
            }
            default -> List.of();
        };
    }

    private static MirrorMakerConnector connector(MirrorMakerDocument spec, String name, String type) {
        // Only MirrorMaker's settings are read, so another connector's may have any shape.
        Map<String, String> config =
                type.contains("Mirror") ? spec.get("config").settings() : new LinkedHashMap<>();
        spec.get("tasksMax").text().ifPresent(tasks -> config.put("tasks.max", tasks));
        config.put("name", name);
        config.put(MirrorMakerConnector.CLASS, type);
        return new MirrorMakerConnector(spec.location(), config);
    }

    private static List<MirrorMakerConnector> mirrors(MirrorMakerDocument resource) {
        MirrorMakerDocument spec = resource.get("spec");
        List<MirrorMakerConnector> connectors = new ArrayList<>();
        for (MirrorMakerDocument mirror : spec.get("mirrors").items()) {
            if (mirror.has("sourceConnector")) {
                connectors.add(ofMirror(spec, mirror, "sourceConnector", MirrorMakerConnector.SOURCE));
                if (mirror.has("checkpointConnector")) {
                    connectors.add(ofMirror(spec, mirror, "checkpointConnector", MirrorMakerConnector.CHECKPOINT));
                }
            }
        }
        if (connectors.isEmpty()) {
            throw new InvalidSettingException(
                    resource.location() + " holds the KafkaMirrorMaker2 "
                            + Printable.quoted(
                                    resource.get("metadata").get("name").text().orElse(""))
                            + ", which copies nothing: no entry of spec.mirrors has a sourceConnector.",
                    MirrorMakerDocument.ACCEPTED);
        }
        return connectors;
    }

    private static MirrorMakerConnector ofMirror(
            MirrorMakerDocument spec, MirrorMakerDocument mirror, String field, String type) {
        MirrorMakerDocument source = cluster(spec, mirror.get("source"), mirror.get("sourceCluster"));
        MirrorMakerDocument target = cluster(spec, spec.get("target"), spec.get("connectCluster"));
        String to = target.get("alias").required();
        String named = mirror.get("targetCluster").text().orElse(to);
        if (!named.equals(to)) {
            throw mirror.get("targetCluster")
                    .wrong(
                            named,
                            "Kafka Connect writes its records and offsets to " + Printable.quoted(to),
                            "Give each target a resource whose connectCluster it is.");
        }
        MirrorMakerConnector connector = connector(
                mirror.get(field), source.get("alias").required() + "->" + to + "." + type + "Connector", type);
        Map<String, String> config = connector.config();
        client(source).forEach((key, value) -> config.putIfAbsent("source.cluster." + key, value));
        client(target).forEach((key, value) -> config.putIfAbsent("target.cluster." + key, value));
        for (String kind : List.of("topics", "groups")) {
            mirror.get(kind + "Pattern").text().ifPresent(pattern -> config.put(kind, pattern));
            Stream.of("BlacklistPattern", "ExcludePattern")
                    .flatMap(suffix -> mirror.get(kind + suffix).text().stream())
                    .forEach(pattern -> config.put(kind + ".exclude", pattern));
        }
        addWorker(target, config);
        return connector;
    }

    private static MirrorMakerDocument cluster(
            MirrorMakerDocument spec, MirrorMakerDocument inPlace, MirrorMakerDocument byAlias) {
        if (inPlace.value() != null) {
            return inPlace;
        }
        String alias = byAlias.text()
                .orElseThrow(() -> inPlace.wrong(null, "nor is " + byAlias.path(), "Add one of the two."));
        return spec.get("clusters").items().stream()
                .filter(cluster -> cluster.get("alias").required().equals(alias))
                .findFirst()
                .orElseThrow(() ->
                        byAlias.wrong(alias, "spec.clusters has no such alias", "Correct it, or add that cluster."));
    }

    /** The target's {@code config} is also that of the workers. */
    private static void addWorker(MirrorMakerDocument target, Map<String, String> config) {
        Map<String, String> worker = target.get("config").settings();
        config.put(
                "worker.group.id",
                target.get("groupId").text().orElse(worker.getOrDefault("group.id", "mirrormaker2-cluster")));
        config.put(
                "worker.status.storage.topic",
                target.get("statusStorageTopic")
                        .text()
                        .orElse(worker.getOrDefault("status.storage.topic", "mirrormaker2-cluster-status")));
        config.putIfAbsent(
                "offsets.storage.topic",
                target.get("offsetStorageTopic")
                        .text()
                        .orElse(worker.getOrDefault("offset.storage.topic", "mirrormaker2-cluster-offsets")));
        MirrorMakerFlow.CONVERTERS.forEach(
                key -> config.putIfAbsent(key, worker.getOrDefault(key, "ByteArrayConverter")));
        if ("enabled".equalsIgnoreCase(worker.get("exactly.once.source.support"))) {
            config.put("exactly.once.support", "required");
        }
        worker.forEach((key, value) -> {
            if (key.startsWith("producer.")) {
                config.putIfAbsent(key.replaceFirst("producer", "producer.override"), value);
            }
        });
    }

    private static Map<String, String> client(MirrorMakerDocument cluster) {
        Map<String, String> client = new LinkedHashMap<>();
        client.put("alias", cluster.get("alias").required());
        client.put("bootstrap.servers", cluster.get("bootstrapServers").required());
        String trusted = cluster.get("tls").get("trustedCertificates").items().stream()
                .map(entry -> secret(entry, entry.has("pattern") ? "pattern" : "certificate"))
                .collect(Collectors.joining("\n"));
        if (!trusted.isEmpty()) {
            client.put("ssl.truststore.type", "PEM");
            client.put("ssl.truststore.certificates", trusted);
        }
        boolean sasl = cluster.has("authentication") && addLogin(cluster.get("authentication"), client);
        client.put("security.protocol", (sasl ? "SASL_" : "") + (cluster.has("tls") ? "SSL" : "PLAINTEXT"));
        client.putAll(cluster.get("config").settings());
        return client;
    }

    /** Returns whether it is one over SASL. */
    private static boolean addLogin(MirrorMakerDocument login, Map<String, String> client) {
        String type = login.get("type").required();
        switch (type) {
            case "tls" -> {
                client.put("ssl.keystore.type", "PEM");
                client.put("ssl.keystore.certificate.chain", secret(login.get("certificateAndKey"), "certificate"));
                client.put("ssl.keystore.key", secret(login.get("certificateAndKey"), "key"));
                return false;
            }
            case "custom" -> {
                client.putAll(login.get("config").settings());
                return login.get("sasl").text().filter(Boolean::parseBoolean).isPresent();
            }
            case "plain", "scram-sha-256", "scram-sha-512" -> {
                client.put("sasl.mechanism", type.toUpperCase(Locale.ROOT));
                client.put(
                        Jaas.KEY,
                        Jaas.entry(
                                SECURITY + (type.equals("plain") ? "plain.PlainLoginModule" : "scram.ScramLoginModule"),
                                Map.of(
                                        "username",
                                        login.get("username").required(),
                                        "password",
                                        secret(login.get("passwordSecret"), "password"))));
            }
            case "oauth" -> addOauth(login, client);
            default ->
                throw login.get("type")
                        .wrong(
                                type,
                                "it is not a login that Strimzi has",
                                "Use tls, plain, scram-sha-256, scram-sha-512, oauth or custom.");
        }
        return true;
    }

    /** With Kafka's own handler, as the runner lacks Strimzi's. */
    private static void addOauth(MirrorMakerDocument login, Map<String, String> client) {
        if (!login.has("clientSecret")
                || Stream.of("refreshToken", "passwordSecret", "audience", "tlsTrustedCertificates")
                        .anyMatch(login::has)) {
            throw login.get("type")
                    .wrong(
                            "oauth",
                            "only a login with a client's id, secret and scope is known",
                            "Remove authentication from a copy of the resource, and give that cluster's login in the runner's own settings.");
        }
        Map<String, String> options = new LinkedHashMap<>();
        options.put("clientId", login.get("clientId").required());
        options.put("clientSecret", secret(login.get("clientSecret"), "key"));
        login.get("scope").text().ifPresent(scope -> options.put("scope", scope));
        client.put("sasl.mechanism", "OAUTHBEARER");
        client.put(
                "sasl.oauthbearer.token.endpoint.url",
                login.get("tokenEndpointUri").required());
        client.put("sasl.login.callback.handler.class", SECURITY + "oauthbearer.OAuthBearerLoginCallbackHandler");
        client.put(Jaas.KEY, Jaas.entry(SECURITY + "oauthbearer.OAuthBearerLoginModule", options));
    }

    /** As a config provider's reference, which becomes a variable like any other. */
    private static String secret(MirrorMakerDocument reference, String keyField) {
        return "${secret:" + reference.get("secretName").required() + ":"
                + reference.get(keyField).required() + "}";
    }
}
