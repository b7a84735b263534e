"""Stores notes and approved rules about vendors, and searches them. `make demo` runs it."""

from examples.connect import connect

NOTES = [
    "Northwind Freight raised its pallet rate by 8 percent.",
    "Dana Whitfield manages the Northwind Freight contract.",
    "We paid the last two Northwind Freight invoices by card, because it was quicker.",
    "Brightleaf Catering delivered lunch late on Tuesday. Omar Haddad asked for a refund.",
]
RULES = [
    "Invoices from Northwind Freight must be paid by bank transfer, never by card.",
    "Catering orders above $500 need a manager's approval.",
]
QUESTIONS = [
    "How do we pay Northwind Freight invoices?",
    "Who manages the Northwind Freight contract?",
    "What went wrong with lunch?",
    "What is the wifi password?",
]


def main() -> None:
    episodes = [{"content": note} for note in NOTES]
    episodes += [{"content": rule, "source": "approved_rule"} for rule in RULES]
    with connect("demo-vendors") as client:
        # With an external id, running this again adds nothing twice.
        body = {"episodes": [episode | {"external_id": f"demo-{n}"} for n, episode in enumerate(episodes)]}
        jobs = client.post("/v1/episodes/bulk?wait=true", json=body).raise_for_status().json()["jobs"]
        print(f"Stored {len(jobs)} episodes, which gave {sum(len(job['edges']) for job in jobs)} facts.")
        for question in QUESTIONS:
            found = client.post("/v1/facts/search", json={"query": question, "max_facts": 3})
            facts = found.raise_for_status().json()["facts"]
            print(f"\n{question}")
            for fact in facts:
                print(f"  {'approved' if fact['approved'] else fact['source']:<12} {fact['fact']}")
            if not facts:
                print("  Memory holds nothing relevant.")


if __name__ == "__main__":
    main()
