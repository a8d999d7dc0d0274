"""Check and seal each answer of a LangChain RAG chain.

    pip install langchain-core ./sdk/python
    python examples/langchain/rag.py

A scripted model stands in for yours, and gets one number wrong.
"""

from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough

import spanseal

client = spanseal.Local()  # or spanseal.Server(url)


def check(state: dict[str, Any]) -> spanseal.Run:
    """The one step to add to a chain. The documents must be in the order that the model saw."""
    sources = [spanseal.Document(d.metadata.get("source", ""), d.page_content) for d in state["documents"]]
    return client.check(state["answer"], sources, question=state["question"])


def retrieve(state: dict[str, Any]) -> list[Document]:
    """Stands in for your retriever, and finds every page."""
    pages = sorted((Path(__file__).parents[1] / "handbook").glob("*.md"))
    return [Document(page.read_text("utf-8"), metadata={"source": page.name}) for page in pages]


def numbered(state: dict[str, Any]) -> str:
    return "\n\n".join(f"[{n}] {d.page_content}" for n, d in enumerate(state["documents"], start=1))


prompt = ChatPromptTemplate.from_template("{context}\n\nAnswer, citing sources as [1]: {question}")
model = FakeListChatModel(
    responses=[
        "According to the handbook, invoices are kept for **7 years** after the end of the financial "
        "year [2]. Footage from the loading bay is deleted after 90 days [2]."
    ]
)
chain = (
    RunnablePassthrough.assign(documents=retrieve)
    .assign(context=numbered)
    .assign(answer=prompt | model | StrOutputParser())
    .assign(run=check)
)

if __name__ == "__main__":
    run = chain.invoke({"question": "How long do we keep invoices and camera footage?"})["run"]
    for claim in run.claims:
        print(f"{claim.status}: {claim.sentence}")
        print(f"    {claim.reason or claim.supports[0].where}")
    print(f"The answer is {run.verdict}, and sealed as {run.run_id}.")
