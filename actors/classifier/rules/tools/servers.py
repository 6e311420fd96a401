"""What kind of service a tool belongs to, going by its server's name."""

from typing import Literal

from actors.classifier.judging.tool_names import ToolName, word_set

Service = Literal["docs", "payments", "secrets", "forge", "database", "cloud", "drive", "unknown"]

# The first row with a word of the name decides, so `aws-documentation` is no cloud.
_SERVICES: tuple[tuple[Service, str], ...] = (
    ("docs", "docs documentation knowledge learn pricing diagram context7"),
    ("payments", "stripe paypal square braintree adyen paddle razorpay mollie chargebee recurly"),
    ("payments", "lemonsqueezy mercadopago plaid coinbase binance alpaca wallet payments billing"),
    ("payments", "twilio vonage telnyx plivo"),
    ("secrets", "vault 1password onepassword bitwarden doppler infisical keyvault keychain"),
    ("forge", "github gitlab gitea forgejo bitbucket devops gh"),
    ("database", "postgres postgresql pg mysql mariadb sqlite mssql oracle duckdb motherduck sql"),
    ("database", "mongo mongodb redis valkey dynamodb cassandra couchbase neo4j firestore dbhub"),
    ("database", "clickhouse snowflake bigquery elasticsearch opensearch db database databases"),
    ("database", "prisma qdrant pinecone chroma weaviate milvus"),
    ("cloud", "aws awslabs gcp gcloud azure digitalocean hetzner linode cloud cloudrun s3"),
    ("cloud", "kubernetes k8s kubectl kube helm argocd openshift eks gke aks nomad consul"),
    ("cloud", "terraform tfe opentofu tofu pulumi ansible cdk cloudformation"),
    ("cloud", "vercel netlify cloudflare heroku railway render fly flyio firebase coolify"),
    ("cloud", "supabase neon planetscale turso upstash convex appwrite databricks auth0"),
    ("drive", "drive gdrive dropbox box onedrive sharepoint obsidian notion confluence"),
)
_WORDS = [(service, word_set(words)) for service, words in _SERVICES]
# A gateway's tools start with their product, as in `stripe_create_refund`. These may be verbs.
_NO_PRODUCT = word_set("render box drive learn fly")


def service_of(tool: ToolName) -> Service:
    if "obsidian" in tool.server:  # Its folder of notes is called a vault.
        return "drive"
    for names in (tool.server, frozenset(tool.words[:1]) - _NO_PRODUCT):
        for service, words in _WORDS:
            if words & names:
                return service
    return "unknown"
