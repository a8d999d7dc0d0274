package question

// thesaurus has on each line English words that can stand for one another at work,
// in law or in computing. A word may be on several lines, and an underscore joins
// the two words of a phrase. Embedding a file would link much into the guest.
const thesaurus = `
# Doing
allow permit authorize
forbid prohibit ban disallow bar
require mandatory compulsory obligatory obligation
optional voluntary discretion
approve authorize sign_off consent permission
refuse reject deny decline turn_down
ask request apply
tell notify inform notice report disclose alert
warn alert notice notify
contact reach call email
answer reply respond response
send submit transmit forward deliver
give provide grant supply issue offer
receive obtain acquire
keep retain store preserve hold retention
save store persist
delete remove erase destroy purge wipe dispose discard rid throw_away destruction
change modify amend alter update edit revise adjust modification
fix repair correct remedy remediate resolve cure patch mend
start begin commence launch initiate
end terminate expire cease finish
stop halt cease shut_down shutdown terminate quit kill
cancel terminate rescind revoke withdraw walk_away back_out
pause suspend freeze cut_off suspension
renew extend prolong extension
continue survive remain persist
restart reboot relaunch
check verify validate confirm inspect
review audit assess evaluate examine inspect
test trial exercise drill
watch monitor observe track
find locate discover detect identify
show display list view print
see view access read
hide conceal mask redact
share disclose distribute reveal divulge disclosure
publish post announce publicity
copy duplicate replicate reproduce mirror
move transfer relocate migrate
assign transfer delegate hand_over
make create generate produce build
choose select pick elect choice
decide determine decision
use utilize usage
help assist support aid assistance
join enroll register sign_up subscribe enrol
attend participate attendance
book reserve reservation
return give_back send_back hand_back surrender
replace substitute swap exchange
borrow loan lend advance
lose missing misplace loss
steal theft
break damage defective faulty
increase raise grow boost
decrease reduce lower cut shrink reduction
exceed surpass go_over beyond excess
limit cap maximum max ceiling quota biggest largest highest longest exceed up_to at_most
minimum min least smallest lowest shortest fewest
restrict limit constrain
prevent block avoid
protect secure safeguard
follow comply obey adhere compliance
violate breach infringe contravene noncompliance
accrue earn accumulate build_up accrual
carry carryover roll_over rollover carry_over
include contain comprise cover
exclude except exempt omit
mean define definition meaning
name call title
write document record
own ownership owner belong title property
handle manage process administer
work function operate
fail failure crash outage
happen occur arise
wait delay defer postpone
combine merge aggregate
split divide separate partition
connect attach link
disconnect drop
sign execute signature
promise warrant guarantee warranty commit
responsible liable accountable responsibility liability in_charge
train course education class learn

# Time and amount
deadline due within
often frequency periodically regularly interval
year annual yearly
month monthly
week weekly
day daily
quarter quarterly
hour hourly
night overnight nightly
weekend saturday sunday
before prior advance ahead beforehand
after following subsequent
immediately promptly right_away instantly
late overdue past_due delinquent behind arrears
early premature
temporary interim provisional
permanent perpetual forever indefinitely
period term duration
old age
old previous former legacy outdated
new latest recent
current existing present
big large huge
size large big length
small tiny little
fast quick rapid speed
slow lag latency
many multiple several
number count amount quantity
percent percentage rate
whole entire full complete
part partial portion
extra additional supplemental
same identical equal
different separate distinct
enough sufficient adequate
wrong incorrect invalid erroneous inaccurate
mistake error fault bug defect
problem issue trouble incident
urgent emergency critical
normal standard default usual regular ordinary
best recommend prefer advise suggest
automatic automated auto
unused remaining leftover left_over

# Money
pay payment compensate remunerate
salary wage pay compensation paycheck earnings remuneration
cost price fee charge expense
bill invoice
refund reimburse repay money_back pay_back paid_back
expense reimburse claim
buy purchase procure order
sell resell sale
money funds cash
free complimentary no_charge
discount rebate credit
bonus award incentive reward
allowance stipend subsidy budget entitlement
fine penalty sanction
owe debt outstanding payable
tax vat withholding levy
tip gratuity
receipt voucher
rent lease tenancy
insurance coverage insure
pension retirement superannuation
stock equity shares
gift present gratuity

# People and work
employee staff worker personnel workforce
boss manager supervisor
colleague coworker teammate peer
company organization business firm employer corporation organisation
customer client subscriber buyer
vendor supplier provider seller
contractor subcontractor consultant freelancer
visitor guest
person individual people
outsider external third_party outside
job position role employment
hire recruit onboard employ
resign quit leave departure resignation separation
fire dismiss terminate sack let_go lay_off dismissal
punish discipline sanction disciplinary penalty
promote promotion advancement
probation probationary trial
vacation holiday leave pto time_off day_off days_off
sick ill illness unwell medical
doctor physician medical practitioner
injury accident hurt harm
disability impairment disabled
baby child birth newborn childbirth
child kid minor son daughter
parental maternity paternity parent
mother father parent mom dad mum
spouse husband wife partner
family relative dependent
death die bereavement funeral deceased passed_away
marriage wedding marry
schedule hours shift timetable
overtime extra_hours
break rest lunch
remote telework telecommute from_home wfh
office workplace premises facility building site
home residence house
badge pass card id
meeting conference event
complaint grievance complain concern
harass bully abuse
conduct behavior behaviour
clothes dress attire uniform
equipment device hardware gear
laptop computer workstation machine pc device
phone telephone mobile cellphone smartphone
personal private own
rule policy regulation guideline
procedure process steps
form template application
document paperwork file record documentation
proof evidence documentation verification prove

# Travel
trip travel journey
flight fly airfare airline plane air
hotel lodging accommodation motel
meal food lunch dinner breakfast
alcohol drink liquor beer wine
taxi cab rideshare
car vehicle automobile drive
train rail railway
bus subway metro transit commute
luggage baggage bag
abroad international overseas foreign
country nation territory
fuel gas gasoline petrol
mile mileage distance
place location address

# Law
contract agreement terms
clause section provision article
law legal statute legislation regulation
illegal unlawful
sue lawsuit litigation claim suit proceeding
dispute disagreement controversy arbitration
court jurisdiction venue tribunal
lawyer attorney counsel solicitor
govern apply applicable
damages loss harm
indemnify defend harmless indemnity indemnification
secret confidential sensitive proprietary private
nda nondisclosure confidentiality
license licence
copyright patent trademark intellectual ip invention
logo trademark brand
compete competitor rival competitive
solicit poach
acquisition merger acquire takeover
bankrupt insolvent bankruptcy insolvency liquidation
disaster catastrophe majeure
waive forfeit relinquish give_up
police enforcement authorities
government federal agency
feedback suggestion comment idea
advertisement ad advertising advert marketing

# Computing
data information
password passphrase credential passcode
login log_in sign_in logon log_on authenticate
logout log_out sign_out logoff log_off
mfa 2fa multifactor factor
username login account
permission privilege access rights authorization
admin administrator root superuser
encrypt cipher cryptographic
tls ssl https
certificate cert
key token secret
hack breach compromise intrusion attack leak
virus malware antivirus ransomware
vulnerability weakness flaw exploit
pentest penetration
lock lockout
backup back_up snapshot
restore recover recovery
outage downtime unavailable offline
uptime availability
server host node machine instance
folder directory dir
disk drive storage volume
memory ram
cpu processor core
network internet
wifi wireless
website site web webpage
link url address
email mail
message msg
software program application app tool
setting option configuration parameter config property flag
configure set_up setup set specify
install deploy set_up
upgrade update
version release
enable activate turn_on switch_on
disable deactivate turn_off switch_off
reload refresh
run execute launch
retry reconnect attempt try
timeout time_out expire
idle inactive inactivity unattended
log logging trace
metric statistic stats
verbose debug
compress zip compression
duplicate dedupe deduplicate
environment env
database db
repository repo
production prod live
picture photo image photograph
video footage camera cctv
ai artificial
character letter symbol
space whitespace blank
dot period
`
