package descriptor

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// A Context says what a descriptor may be used for. It has deployments or a separator, or both.
type Context struct {
	IsTypedData bool
	Deployments []Deployment
	// Domain is what members of the domain of typed data must be.
	Domain map[string]string
	// Separator, unless it is zero, is the hash of that domain.
	Separator [32]byte
}

// A Deployment is a contract on a chain.
type Deployment struct {
	// Chain is the id in decimal.
	Chain   string
	Address eth.Address
}

func (p *parser) context() (c Context, isBound bool) {
	context := p.object(p.tree, "context")
	constraints, known := p.object(context, "contract"), []string{"deployments", "abi", "factory", "addressMatcher"}
	if c.IsTypedData = context.has("eip712"); c.IsTypedData {
		constraints, known = p.object(context, "eip712"), []string{"deployments", "schemas", "domain", "domainSeparator"}
	}
	if len(context) > 0 && context.has("contract") == c.IsTypedData {
		p.fail("its context must have either contract or eip712")
	}
	for _, name := range constraints.names() {
		if !slices.Contains(known, name) && !strings.HasPrefix(name, "$") {
			p.fail("its context has the constraint %.64q, which is not one that can be checked", name)
		}
	}
	for _, deployment := range p.objects(constraints, "deployments") {
		if address := p.text(deployment, "address"); strings.HasPrefix(address, "{") && strings.HasSuffix(address, "}") {
			return c, false // It is a template, as the registry has one.
		}
		c.Deployments = append(c.Deployments, p.deployment(deployment, "address"))
	}
	domain := p.object(constraints, "domain")
	if len(c.Deployments) == 0 && domain.has("chainId") && domain.has("verifyingContract") {
		c.Deployments = []Deployment{p.deployment(domain, "verifyingContract")}
	}
	c.Domain, c.Separator = p.domain(domain), p.separator(constraints)
	switch {
	case len(c.Deployments) > 0 || c.Separator != [32]byte{}:
		return c, true
	case constraints.has("factory") || constraints.has("addressMatcher"):
		p.fail("only the network can tell which contracts it is for; list yours under deployments")
	case constraints.has("deployments") || domain != nil:
		p.fail("it is not bound to a chain and an address; list them under deployments")
	}
	return c, false
}

func (p *parser) deployment(o object, addressName string) Deployment {
	address, err := data.ParseAddress(p.text(o, addressName))
	if err != nil {
		p.fail("the context's %s: %w", addressName, err)
	}
	chain, err := data.Constant(p.scalar(o["chainId"], "chainId")).Number()
	if err != nil {
		p.fail("the context's chainId: %w", err)
	}
	return Deployment{chain.String(), address}
}

func (p *parser) domain(domain object) map[string]string {
	members := map[string]string{}
	for _, name := range domain.names() {
		members[name] = p.scalar(domain[name], "the domain's "+name)
	}
	return members
}

func (p *parser) separator(constraints object) (separator [32]byte) {
	if !constraints.has("domainSeparator") {
		return separator
	}
	raw, _ := data.Constant(p.text(constraints, "domainSeparator")).Bytes()
	if copy(separator[:], raw); len(raw) != len(separator) || separator == [32]byte{} {
		p.fail("domainSeparator must be a hash, as 0x and 64 hex digits")
	}
	return separator
}
